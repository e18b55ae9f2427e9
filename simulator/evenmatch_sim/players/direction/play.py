"""Plays simulated players against a director, and measures how near the target they were held."""

from dataclasses import dataclass

import numpy as np

from evenmatch_client import Director, Result
from evenmatch_sim.players.direction.cohort import Floats, Study, draw_players, sigmoid


@dataclass(frozen=True, slots=True)
class Record:
    """Every round of a study. Arrays have the shape (players, rounds)."""

    target: float
    opponent_levels: Floats
    ally_levels: Floats
    true_chances: Floats
    wins: Floats

    @property
    def error(self) -> float:
        """The mean distance of the true chance of a win from the target."""
        return float(np.abs(self.true_chances - self.target).mean())


def play(director: Director, study: Study, seed: int) -> Record:
    """Cohorts arrive one after another. Within one, the players take turns round by round."""
    players = draw_players(study, seed)
    opponents, allies, logits = np.zeros((3, *players.skills.shape))
    for first in range(0, study.player_count, study.cohort_size):
        cohort = range(first, min(first + study.cohort_size, study.player_count))
        for at in ((player, turn) for turn in range(study.round_count) for player in cohort):
            name = f"simulated-{seed}-{at[0]}"
            encounter = director.begin_encounter(name)
            opponents[at], allies[at] = encounter.opponent_level, encounter.ally_level
            logits[at] = study.logit(players.skills[at], opponents[at], allies[at])
            hidden = float(logits[at] + players.luck[at])
            director.end_encounter(
                name,
                encounter.id,
                Result.WON if hidden > 0.0 else Result.LOST,
                margin=None if study.squash is None else study.squash(abs(hidden)),
            )
    wins = (logits + players.luck > 0.0).astype(np.float64)
    return Record(study.target, opponents, allies, sigmoid(logits), wins)
