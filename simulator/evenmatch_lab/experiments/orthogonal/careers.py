"""Players of each skill under the director, beside mixes that are fixed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from evenmatch_client import Director, Result
from evenmatch_lab.experiments.orthogonal.axes import Axes, Mix
from evenmatch_lab.experiments.orthogonal.estimates import Estimate, estimate
from evenmatch_lab.experiments.orthogonal.trials import RunAll, Stream, game_seeds
from evenmatch_sim.swarm import shipped
from evenmatch_sim.swarm.players import SKILLS
from evenmatch_sim.swarm.rounds import Round, play_round

SERVICE_COUNT = 10
"""Each starts knowing nothing. One's rounds depend on each other, so it counts as one sample."""
_T_95 = 2.262
"""Student's t for that many samples."""


class Turn(NamedTuple):
    mix: Mix
    win_chance: float
    """As the director predicted it."""
    saturated: bool
    played: Round


Careers = Sequence[Mapping[str, Sequence[Turn]]]
"""For each service, and then each skill."""


class Spell(NamedTuple):
    win_rate: Estimate
    saturated_share: float
    predator_rung: float
    swarm_rung: float


class Fixed(NamedTuple):
    best: Mix
    """The nearest to the target in the survey, for all skills together."""
    corners: Sequence[Mix]
    """All four, since a stronger swarm does not help every player."""
    win_rates: Mapping[tuple[Mix, str], Estimate]
    """By mix and skill."""


def play_careers(
    run_all: RunAll, new_service: Callable[[int], Director], encounter_count: int, seed: int
) -> Careers:
    """`new_service` takes a seed, and gives a director of the swarm game."""
    jobs = {
        index: partial(_play_service, new_service(service_seed), encounter_count, seed, index)
        for index, service_seed in enumerate(game_seeds(SERVICE_COUNT, seed, Stream.SERVICES))
    }
    return list(run_all("The director", jobs).values())


def spells(encounter_count: int) -> list[range]:
    """The first quarter of a career, the second, and the half that counts as settled."""
    edges = 0, encounter_count // 4, encounter_count // 2, encounter_count
    return [range(start, stop) for start, stop in pairwise(edges)]


def settled(careers: Careers, skill: str) -> Spell:
    return during(careers, skill, spells(len(careers[0][skill]))[-1])


def during(careers: Careers, skill: str, encounters: range) -> Spell:
    parts = [[service[skill][index] for index in encounters] for service in careers]
    turns = [turn for part in parts for turn in part]
    return Spell(
        estimate((fmean(turn.played.won for turn in part) for part in parts), _T_95),
        fmean(turn.saturated for turn in turns),
        fmean(turn.mix.predator for turn in turns),
        fmean(turn.mix.swarm for turn in turns),
    )


def play_fixed(run_all: RunAll, axes: Axes, target: float, game_count: int, seed: int) -> Fixed:
    top = max(axes.survey)
    best = min(axes.win_rates, key=lambda mix: abs(axes.win_rates[mix] - target))
    corners = [Mix(predator, swarm) for predator in (0, top.predator) for swarm in (0, top.swarm)]
    jobs = {
        (mix, skill): partial(
            _win_rate, mix, skill, game_seeds(game_count, seed, Stream.FIXED, *mix, row)
        )
        for mix in (best, *corners)
        for row, skill in enumerate(SKILLS)
    }
    return Fixed(best, corners, run_all("Fixed mixes", jobs))


def _play_service(
    service: Director, encounter_count: int, seed: int, index: int
) -> dict[str, list[Turn]]:
    """One player of each skill. They take turns, so that none starts with more known."""
    predators, swarms = shipped.ladder("predator"), shipped.ladder("swarm")
    seeds = game_seeds(encounter_count * len(SKILLS), seed, Stream.CAREERS, index)
    turns: dict[str, list[Turn]] = {skill: [] for skill in SKILLS}
    for game_seed, skill in zip(seeds, [*SKILLS] * encounter_count, strict=True):
        encounter = service.begin_encounter(skill)
        if not (encounter.opponent_rung and encounter.ally_rung):
            raise ValueError("the game needs a ladder on each axis")
        mix = Mix(encounter.opponent_rung.index, encounter.ally_rung.index)
        brains = predators[mix.predator].brain, swarms[mix.swarm].brain
        played = play_round(game_seed, *brains, SKILLS[skill])
        result = Result.WON if played.won else Result.LOST
        service.end_encounter(skill, encounter.id, result, margin=played.margin)
        turns[skill].append(Turn(mix, encounter.win_chance, encounter.saturated, played))
    return turns


def _win_rate(mix: Mix, skill: str, seeds: Sequence[int]) -> Estimate:
    predator, swarm = shipped.ladder("predator")[mix.predator], shipped.ladder("swarm")[mix.swarm]
    return estimate(play_round(s, predator.brain, swarm.brain, SKILLS[skill]).won for s in seeds)
