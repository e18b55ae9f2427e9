"""What one player has done in an experiment."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

DAY_S = 86_400
LAST_DAY = 7
LONG_STREAK = 5
"""Losses in a row."""

ROW = np.dtype(
    [
        *[("entered_at", "<i8"), ("encounter_count", "<u4"), ("days", "u1"), ("slot", "<u2")],
        *[("mixed_count", "<u4"), ("quit_count", "<u4"), ("result_count", "<u4")],
        *[("score_total", "<f8"), ("losses_in_a_row", "u1")],
    ]
)
"""A `Participation`, from its third field on."""


class Participation(NamedTuple):
    """Of two with one id and one entry, the later is the greater."""

    experiment: str
    id: int
    """It is made from the player's secret, so it names nobody."""
    entered_at: int
    encounter_count: int = 0
    """Those that were ended, but not cancelled."""
    days: int = 0
    """A bit for each day up to the last on which they began one. Day 0 is 24 hours from entry."""
    slot: int = 0
    mixed_count: int = 0
    """Of the encounters, those of a party of mixed arms. The next three leave them out."""
    quit_count: int = 0
    result_count: int = 0
    score_total: float = 0.0
    losses_in_a_row: int = 0
    """It stops for good at a long streak."""

    def after_beginning(self, time: float) -> Participation:
        day = (int(time) - self.entered_at) // DAY_S
        return self._replace(days=self.days | 1 << day) if 0 <= day <= LAST_DAY else self

    def after_ending(self, score: float | None, is_quit: bool, is_mixed: bool) -> Participation:
        """`score` is None if the ending counts as neither a win nor a loss."""
        losses = self.losses_in_a_row
        if score is not None and losses < LONG_STREAK:
            losses = losses + 1 if score < 0.5 else 0
        ended = self._replace(encounter_count=self.encounter_count + 1, losses_in_a_row=losses)
        if is_mixed:
            return ended._replace(mixed_count=self.mixed_count + 1)
        return ended._replace(
            quit_count=self.quit_count + is_quit,
            result_count=self.result_count + (score is not None),
            score_total=self.score_total + (score or 0.0),
        )
