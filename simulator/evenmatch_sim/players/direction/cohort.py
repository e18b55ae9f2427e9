"""Simulated players: a hidden skill for each round, and the rule that decides who wins."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NEUTRAL_ALLY = 0.5
LEARNING_GAIN = 0.25
LEARNING_ROUNDS = 25.0
JUMP = 0.2
DRIFT_SD = 0.015
KINDS = ("steady", "learning", "jumping", "drifting")


def soft_margin(size: float) -> float:
    """One way for a game to squash the size of a result, in logits, into [0, 1]."""
    return float(np.tanh(size / 3.0))


@dataclass(frozen=True, slots=True)
class Study:
    """A simulated game and its players. The director is told only what `game` says."""

    slope: float
    target: float = 0.7
    player_count: int = 120
    cohort_size: int = 20
    round_count: int = 50
    starting_skills: tuple[float, float] = (0.3, 0.75)
    ally_weight: float = 0.0
    """The skill that the ally's whole range is worth. An ally of level 0.5 is neutral."""
    squash: Callable[[float], float] | None = None
    """Turns the size of the hidden result into a margin. None reports no margins."""

    def game(self) -> str:
        """The game file that the director is given."""
        ally = "true" if self.ally_weight else "false"
        return f'name = "study"\n[director]\ntarget_win_rate = {self.target}\nally = {ally}\n'

    def logit(self, skill: Floats, opponent_level: Floats, ally_level: Floats | float) -> Floats:
        """Of the true chance of a win. Override this for a game that is built differently."""
        support = self.ally_weight * (ally_level - NEUTRAL_ALLY)
        return self.slope * (skill + support - opponent_level)


@dataclass(frozen=True, slots=True)
class Players:
    """Both arrays have the shape (players, rounds), so every method meets the same luck."""

    skills: Floats
    luck: Floats
    """Logistic noise. A round is won when the logit plus this is positive."""


def draw_players(study: Study, seed: int) -> Players:
    """Player `i` is of the kind `KINDS[i % 4]`."""
    rng = np.random.default_rng(seed)
    shape = (study.player_count, study.round_count)
    rounds = np.arange(study.round_count)
    starts = rng.uniform(*study.starting_skills, (study.player_count, 1))
    steps = rng.normal(0.0, DRIFT_SD, shape) * (rounds > 0)
    jumps = rng.choice([-JUMP, JUMP], (study.player_count, 1))
    changes = {
        "steady": np.zeros(shape),
        "learning": LEARNING_GAIN * (1.0 - np.exp(-rounds / LEARNING_ROUNDS)),
        "jumping": jumps * (rounds >= study.round_count // 2),
        "drifting": steps.cumsum(axis=1),
    }
    kinds = np.arange(study.player_count)[:, None] % len(KINDS)
    skills = starts + np.choose(kinds, [changes[kind] for kind in KINDS])
    return Players(skills, rng.logistic(size=shape))


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
