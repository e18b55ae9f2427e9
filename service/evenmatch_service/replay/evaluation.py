"""Replays a log, and scores the director's predictions beside the baselines'."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from evenmatch_service.director.model import Model
from evenmatch_service.director.parameters import LOG_SLOPE, Floats
from evenmatch_service.director.worth import Worth, worths
from evenmatch_service.replay import scoring
from evenmatch_service.replay.baselines import baselines
from evenmatch_service.replay.chart import replay_chart
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.log import Log
from evenmatch_service.replay.prediction import Replayed, replay_log

DIRECTOR = "Evenmatch"


@dataclass(frozen=True)
class Evaluation:
    log: Log
    first_scored: int
    replayed: Replayed
    losses: dict[str, Floats]
    """Each predictor's log-loss in each scored encounter. `DIRECTOR` comes first."""
    calibration: list[scoring.Bin]
    contents: list[scoring.RankedContent]
    """The hardest few and the easiest few."""
    worths: list[Worth]

    def gap_to_best_baseline(self) -> tuple[float, float | None]:
        """The director's mean loss less that baseline's, and the standard error if it is known."""
        others = (losses for name, losses in self.losses.items() if name != DIRECTOR)
        gaps = self.losses[DIRECTOR] - min(others, key=lambda losses: losses.mean())
        players = self.log.players[self.first_scored :]
        return float(gaps.mean()), scoring.standard_error(gaps, players)

    def chart(self) -> Figure:
        return replay_chart(
            self.log, self.replayed.model, self.calibration, self.contents, self.worths
        )


def evaluate(
    log: Log, first_scored: int = 0, on_progress: Callable[[int], None] = lambda done: None
) -> Evaluation:
    """Encounters before the index `first_scored` teach every predictor, but are not scored."""
    if not 0 <= first_scored < len(log.rows):
        raise LogError(f"first_scored: found {first_scored}; expected 0 to {len(log.rows) - 1}")
    replayed = replay_log(log, on_progress)
    predictions = {DIRECTOR: replayed.win_chances, **baselines(log, first_scored)}
    scored = {name: chances[first_scored:] for name, chances in predictions.items()}
    won = np.array(log.won[first_scored:], np.float64)
    return Evaluation(
        log,
        first_scored,
        replayed,
        losses={name: scoring.log_losses(chances, won) for name, chances in scored.items()},
        calibration=scoring.calibration(scored[DIRECTOR], won),
        contents=scoring.extreme_contents(log, replayed),
        worths=_worths(log, replayed.model),
    )


def _worths(log: Log, model: Model) -> list[Worth]:
    """A log's levels were not all held at one target, so the slope's own doubt will do."""
    slope_error = math.sqrt(model.knowledge.covariance[LOG_SLOPE, LOG_SLOPE])
    return worths(model.knowledge.effects, log.conditions, model.config, slope_error)
