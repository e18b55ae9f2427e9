"""The order in which a game's contents are played, which no game declares."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from evenmatch_service.records.campaign import Row

_Rank = tuple[bool, float, int]
"""Whether only one player has met a content, its mean place, and its id."""


def playing_order(rows: Mapping[int, Row], declared: Container[str]) -> list[int]:
    """Each comes after the one that most players reached just before it.

    Where that leaves a choice, the one that players reach earlier comes first. That alone would
    not do, since replays and saves from elsewhere move it. What only one player has met comes last.
    """
    followers: defaultdict[int, list[_Rank]] = defaultdict(list)
    ranks, ready = list[_Rank](), list[_Rank]()
    for content, row in rows.items():
        is_lone = row.groups.bit_count() == 1 and row.name not in declared
        ranks.append(rank := (is_lone, row.places / (row.reached or 1), content))
        before = row.follows[0]
        (followers[before] if _may_follow(row, rows.get(before)) else ready).append(rank)
    heapq.heapify(ready)
    ranks.sort(reverse=True)
    placed: dict[int, None] = {}
    while ranks:
        if ranks[-1][-1] in placed:
            ranks.pop()
            continue
        # With none ready, the rest follow each other in a circle, as shuffled maps may.
        _, _, content = heapq.heappop(ready) if ready else ranks.pop()
        placed[content] = None
        for rank in followers.pop(content, ()):
            heapq.heappush(ready, rank)
    return list(placed)


def _may_follow(row: Row, before: Row | None) -> bool:
    """One player's detour does not place a content that others have reached too."""
    return before is not None and (bool(before.reset_at) or not before.reached == 1 < row.reached)


def with_unplayed(played: Sequence[str], declared: Sequence[str]) -> list[str]:
    """Each content that nobody has played goes after the one that it is declared after."""
    after: dict[str, list[str]] = {name: [] for name in played}
    run = first = list[str]()
    for name in declared:
        if name in after:
            run = after[name]
        else:
            run.append(name)
    rest = [each for name in played for each in (name, *after[name])]
    return rest + first if run is first else first + rest
