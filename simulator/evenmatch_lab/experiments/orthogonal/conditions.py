"""The paper's four conditions: how long players survive, and what they cost their allies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from evenmatch_lab.experiments.orthogonal.estimates import Estimate, estimate
from evenmatch_lab.experiments.orthogonal.trials import RunAll, Stream, game_seeds
from evenmatch_sim.swarm import shipped
from evenmatch_sim.swarm.players import SKILLS
from evenmatch_sim.swarm.rounds import Round, allies_left_alone, play_round

_AGES = ("early", "late")
EVERYONE = "all"


class Condition(NamedTuple):
    predator: str
    swarm: str

    def __str__(self) -> str:
        return f"{self.predator}/{self.swarm}"


PAPER_ORDER = (
    Condition("early", "late"),
    Condition("late", "late"),
    Condition("early", "early"),
    Condition("late", "early"),
)
"""Longest survival first."""


class Twins(NamedTuple):
    """One start, played for the full time with the player and without.

    Stopping both when the player is caught would compare them at a moment that one of them chose.
    """

    played: Round
    allies_alone: int


class Figures(NamedTuple):
    survival_s: Estimate
    win_rate: Estimate
    allies_with: Estimate
    allies_without: Estimate
    ally_change: Estimate


Table = Mapping[str, Mapping[Condition, Figures]]
"""For each skill, and for EVERYONE."""


def play_conditions(run_all: RunAll, game_count: int, seed: int) -> Table:
    """Each skill plays `game_count` games under each condition."""
    jobs = {
        (skill, condition): partial(
            _play, skill, condition, game_seeds(game_count, seed, Stream.CONDITIONS, row, column)
        )
        for row, skill in enumerate(SKILLS)
        for column, condition in enumerate(PAPER_ORDER)
    }
    games = run_all("The four conditions", jobs)
    for condition in PAPER_ORDER:
        games[EVERYONE, condition] = [game for skill in SKILLS for game in games[skill, condition]]
    return {
        skill: {condition: _figures(games[skill, condition]) for condition in PAPER_ORDER}
        for skill in (*SKILLS, EVERYONE)
    }


def against_paper(survival: Mapping[Condition, Estimate]) -> tuple[list[str], list[str]]:
    """Of the six pairs of conditions, those in the opposite order, and those too close to tell."""
    opposite, unclear = [], []
    for longer, shorter in combinations(PAPER_ORDER, 2):
        if survival[shorter].exceeds(survival[longer]):
            opposite.append(f"{shorter} outlasts {longer}")
        elif not survival[longer].exceeds(survival[shorter]):
            unclear.append(f"{longer} and {shorter}")
    return opposite, unclear


def _play(skill: str, condition: Condition, seeds: Sequence[int]) -> list[Twins]:
    predator = shipped.early_and_late("predator")[_AGES.index(condition.predator)].brain
    swarm = shipped.early_and_late("swarm")[_AGES.index(condition.swarm)].brain
    return [
        Twins(
            play_round(seed, predator, swarm, SKILLS[skill], plays_on=True),
            allies_left_alone(seed, predator, swarm),
        )
        for seed in seeds
    ]


def _figures(games: Sequence[Twins]) -> Figures:
    return Figures(
        survival_s=estimate(game.played.survival_s for game in games),
        win_rate=estimate(game.played.won for game in games),
        allies_with=estimate(game.played.ally_count for game in games),
        allies_without=estimate(game.allies_alone for game in games),
        ally_change=estimate(game.played.ally_count - game.allies_alone for game in games),
    )
