"""Tunes baselines on the very players and luck that they are then scored on."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evenmatch_sim.players.direction.baselines import Elo, FixedLevel
from evenmatch_sim.players.direction.cohort import (
    NEUTRAL_ALLY,
    Floats,
    Study,
    draw_players,
    sigmoid,
)

_STARTS = np.linspace(0.1, 0.9, 9)
_FLOORS = np.linspace(0.0, 0.12, 5)
_BURSTS = np.linspace(0.0, 0.6, 5)
_REFINEMENT_COUNT = 2
_NEIGHBOURS = np.array(list(itertools.product((-1.0, -0.5, 0.0, 0.5, 1.0), repeat=3)))


@dataclass(frozen=True, slots=True)
class EloTuning:
    start: float
    floor: float
    burst: float
    error: float
    """The mean over the seeds that it was tuned on."""

    def director(self, target: float) -> Elo:
        return Elo(target, self.start, self.floor, self.burst)


def tune_elo(study: Study, seeds: Sequence[int]) -> EloTuning:
    """Searches a coarse grid, then finer ones around the best. Any ally stays neutral."""
    axes = (_STARTS, _FLOORS, _BURSTS)
    settings = np.array(list(itertools.product(*axes)))
    spacing = np.array([axis[1] - axis[0] for axis in axes])
    errors = _elo_errors(study, seeds, settings)
    for _ in range(_REFINEMENT_COUNT):
        settings = np.clip(settings[errors.argmin()] + _NEIGHBOURS * spacing, 0.0, 1.0)
        errors = _elo_errors(study, seeds, settings)
        spacing /= 3.0
    start, floor, burst = settings[errors.argmin()].tolist()
    return EloTuning(start, floor, burst, float(errors.min()))


def tune_fixed_level(study: Study, seeds: Sequence[int]) -> FixedLevel:
    """The best single level, which is an Elo that never steps."""
    settings = np.outer(np.linspace(0.0, 1.0, 101), [1.0, 0.0, 0.0])
    best = _elo_errors(study, seeds, settings).argmin()
    return FixedLevel(study.target, float(settings[best, 0]))


def _elo_errors(study: Study, seeds: Sequence[int], settings: Floats) -> Floats:
    """Plays `Elo` with every row of (start, floor, burst) at once."""
    drawn = [draw_players(study, seed) for seed in seeds]
    skills = np.concatenate([players.skills for players in drawn])
    luck = np.concatenate([players.luck for players in drawn])
    start, floor, burst = settings.T[:, :, None]
    levels = start + np.zeros(len(skills))
    errors = np.zeros(len(settings))
    for turn in range(study.round_count):
        logits = study.logit(skills[:, turn], levels, NEUTRAL_ALLY)
        errors += np.abs(sigmoid(logits) - study.target).mean(axis=1)
        won = logits + luck[:, turn] > 0.0
        levels = np.clip(levels + (floor + burst / (turn + 1)) * (won - study.target), 0.0, 1.0)
    return errors / study.round_count
