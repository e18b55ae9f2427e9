"""Bots of each skill and style play many encounters, with the director and without."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations
from operator import call
from statistics import fmean
from typing import NamedTuple

from evenmatch_sim.arena.bot_loop import BotLoop, PlayedEncounter, Service
from evenmatch_sim.arena.bots import SKILLS, Bot, Style
from evenmatch_sim.arena.family_types import FamilyType

TARGET_WIN_RATE = 0.7
"""As arena.toml has it."""
SETTLING_SHARE = 0.25
"""Figures leave out this first part of a career, in which both loops are still learning."""


class Entrant(NamedTuple):
    style: Style
    skill: str
    """A key of SKILLS."""
    directed: bool

    @property
    def name(self) -> str:
        return f"{self.skill}-{self.style}" + ("" if self.directed else "-undirected")


EVERYONE = tuple(
    Entrant(style, skill, directed)
    for style in Style
    for skill in SKILLS
    for directed in (True, False)
)


@dataclass(frozen=True, slots=True)
class Career:
    """All of one entrant's encounters. The figures are for those after it has settled."""

    entrant: Entrant
    seed: int
    encounters: Sequence[PlayedEncounter]

    @property
    def settled(self) -> Sequence[PlayedEncounter]:
        return self.encounters[int(len(self.encounters) * SETTLING_SHARE) :]

    @property
    def win_rate(self) -> float:
        return fmean(played.won for played in self.settled)

    @property
    def level(self) -> float:
        return fmean(played.level for played in self.settled)

    @property
    def saturated_share(self) -> float:
        return fmean(played.saturated for played in self.settled)


def play_careers(
    service: Service,
    entrants: Sequence[Entrant],
    *,
    encounter_count: int,
    seed: int,
    prefix: str = "bot",
    executor: Executor | None = None,
    on_progress: Callable[[int], object] | None = None,
) -> list[Career]:
    """The entrants take turns, so that none starts from what another has taught the service.

    Player ids start with `prefix`. `on_progress` gets the number of encounters so far, in all.
    With an `executor` they play each turn at once. A server commits their calls together, which is
    quicker, but the director then learns from them in an order that no seed decides.
    """
    if encounter_count < 1:
        raise ValueError(f"encounter_count must be at least 1, got {encounter_count}")
    turns = []
    for entrant in entrants:
        bot = Bot(SKILLS[entrant.skill], entrant.style)
        loop = BotLoop(service, f"{prefix}-{entrant.name}", bot, (seed, EVERYONE.index(entrant)))
        turns.append(loop.play_directed if entrant.directed else loop.play_as_authored)
    encounters: list[PlayedEncounter] = []
    for _ in range(encounter_count):
        encounters += executor.map(call, turns) if executor else map(call, turns)
        if on_progress:
            on_progress(len(encounters))
    return [
        Career(entrant, seed, encounters[i :: len(turns)]) for i, entrant in enumerate(entrants)
    ]


def directed(careers: Iterable[Career], style: Style) -> list[Career]:
    return [c for c in careers if c.entrant.directed and c.entrant.style is style]


def family_shares(careers: Iterable[Career]) -> dict[str, float]:
    """Each family's share of the predators that were met after settling, commonest first."""
    counts = Counter(
        family for career in careers for played in career.settled for family in played.families
    )
    total = counts.total()
    return {family: count / total for family, count in counts.most_common()}


def type_shares(careers: Iterable[Career]) -> dict[FamilyType, float]:
    shares = dict.fromkeys(FamilyType, 0.0)
    for family, share in family_shares(careers).items():
        shares[FamilyType.of(family)] += share
    return shares


def attack_share(careers: Iterable[Career]) -> float:
    return sum(share for kind, share in type_shares(careers).items() if kind.attacking)


def family_gap(one: Career, other: Career) -> float:
    """The total variation distance: 0 for the same mix of families, and 1 for none in common."""
    ours, theirs = family_shares([one]), family_shares([other])
    return 1 - sum(min(share, theirs.get(family, 0)) for family, share in ours.items())


def family_gaps(careers: Iterable[Career], *, same_style: bool) -> list[float]:
    """For each pair of directed careers that have the same skill and different seeds."""
    return [
        family_gap(one, other)
        for one, other in combinations((c for c in careers if c.entrant.directed), 2)
        if one.seed != other.seed
        and one.entrant.skill == other.entrant.skill
        and (one.entrant.style is other.entrant.style) == same_style
    ]
