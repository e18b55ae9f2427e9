"""The contents, conditions and parties of `evenmatch simulate`: where levels settle in each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter
from statistics import fmean

from evenmatch_lab.preview import cast_of, knob_text, say
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.definition import Game
from evenmatch_service.game.direction import Direction
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.direction.preview import (
    CONDITION_WORTH,
    NAMES,
    Previews,
    Situation,
    preview,
    settled,
)

_ROUND_COUNT = 200
_SPACED_CONTENTS = 4
_MOST_KNOBS = 4
_CELLS = (
    f"A cell has the settled opponent level and the true chance, over {_ROUND_COUNT} rounds that "
    "end in scores."
)


def run(
    game: Game, direction: Direction, contents: Sequence[str], party_size: int | None, seed: int
) -> None:
    """With no `contents`, a few of the game's are chosen."""
    cast = cast_of(direction)
    targets = [direction.target(n) for n in range(_ROUND_COUNT)]

    def play(situation: Situation) -> Previews:
        situation = situation._replace(scored=True)  # Or luck would blur every figure.
        return preview(lambda: LocalClient(game, seed), cast, targets, seed, situation)

    if shown := contents or _sample(game):
        # One with no target of its own gets the levels of an ordinary encounter.
        situations = {name: Situation(name if game.content_target(name) else "") for name in shown}
        _print_contents(game, direction, {name: play(each) for name, each in situations.items()})
    if conditions := direction.conditions.items():
        played = {name: play(Situation(condition=(name, each.range))) for name, each in conditions}
        _print_conditions(direction, played)
    if party_size:
        sizes = sorted({1, 2, party_size})
        _print_parties({size: play(Situation(party_size=size)) for size in sizes})


def _sample(game: Game) -> list[str]:
    """Some from first to last, and those with the lowest and highest targets, in their order."""
    if not (names := list(game.contents)):
        return []
    steps = range(_SPACED_CONTENTS)
    chosen = {names[round(step * (len(names) - 1) / steps[-1])] for step in steps}
    if targets := {name: rate for name in names if (rate := game.content_target(name))}:
        chosen |= {pick(targets, key=targets.__getitem__) for pick in (min, max)}
    return [name for name in names if name in chosen]


def _print_contents(game: Game, direction: Direction, played: dict[str, Previews]) -> None:
    others = len(game.contents) > len(played)
    _introduce(
        "Contents",
        "Each is played alone, and is assumed to be as hard as any "
        "other at the same level. The director learns the real differences from real players. "
        + f"The game has settings for {len(game.contents):,}: choose others with --content. "
        * others,
    )
    rows = []
    for name, previews in played.items():
        own = game.content_target(name)
        usual = fmean(direction.pacing or [direction.target_win_rate])
        rows.append([name, f"{own:.0%}" if own else f"{usual:.0%} (game's)", *_cells(previews)])
        rows += _knob_rows(game, direction, name, previews)
    print_table(["Content, and its knobs", "Target", *NAMES], rows)


def _knob_rows(
    game: Game, direction: Direction, content: str, previews: Previews
) -> Iterator[list[str]]:
    """Those with a range of the content's own come first."""
    own = game.contents[content].knobs if content in game.contents else {}
    axes = attrgetter("opponent_level"), attrgetter("ally_level")
    met = [
        game.knob_values(content, *(settled(rounds, axis) for axis in axes))
        for rounds in previews.values()
    ]
    for name in list(dict.fromkeys((*own, *direction.knobs)))[:_MOST_KNOBS]:
        usual = direction.knobs.get(name)
        ends = (own.get(name) or direction.knobs[name]).range
        integer = own[name].kind(usual)[0] if name in own else direction.knobs[name].integer
        yield [f"  {name}", "", *(knob_text(values[name], ends, integer) for values in met)]


def _print_conditions(direction: Direction, played: dict[str, Previews]) -> None:
    _introduce(
        "Conditions",
        "Each is tried alone, at one end of its range or the other. Its second number is assumed "
        f"to help the player by {CONDITION_WORTH:g} in level. The director has to learn that. ",
    )
    rows = []
    for name, previews in played.items():
        condition = direction.conditions[name]
        for end in condition.range:
            at_end = {who: [r for r in run if r.condition == end] for who, run in previews.items()}
            rows.append([f"{name} = {end:.15g}", f"{condition.compensate:g}", *_cells(at_end)])
    print_table(["Condition", "compensate", *NAMES], rows)


def _print_parties(played: dict[int, Previews]) -> None:
    _introduce(
        "Parties",
        "Each player is joined by average teammates. The best member is assumed to count for more "
        "than the rest, and numbers to help. The director has to learn that. ",
    )
    print_table(["Party of", *NAMES], ([str(n), *_cells(each)] for n, each in played.items()))


def _introduce(title: str, assumptions: str) -> None:
    out.print()
    say(title, style="bold")
    say(assumptions + _CELLS)


def _cells(previews: Previews) -> Iterator[str]:
    for rounds in previews.values():
        chance = fmean(played.true_chance for played in rounds[len(rounds) // 2 :])
        yield f"{settled(rounds, attrgetter('opponent_level')):.2f}, {chance:.0%}"
