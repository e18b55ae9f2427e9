"""Deals players to arms.

A hash puts each player in one of 10,000 slots, and each arm holds its share of the slots. When
shares change, only arms that shrink give up slots, so as few players move as can be.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_service import ids
from evenmatch_service.game.experiment import Experiment

SLOT_COUNT = 10_000
NO_ARM = -1


@dataclass
class Phase:
    """A time in which the shares stood still."""

    started_at: int
    shares: dict[str, float]
    """The control's comes first. They are empty while the experiment is not in the game file."""

    @property
    def control(self) -> str:
        return next(iter(self.shares))


Schedule = list[Phase]
"""One experiment's shares over time."""


class Assignment(NamedTuple):
    """A player's place in an experiment, for one encounter."""

    experiment: str
    slot: int
    arm: str
    host_arm: str
    """The arm whose settings are played: the player's own, unless another hosts."""
    is_mixed: bool
    """The party has players of more than one arm."""
    adapts: bool
    """False if the host's arm plays as authored."""


class Allocation:
    """Of a running experiment, as it is now."""

    def __init__(self, experiment: str, schedule: Schedule, adapts: Mapping[str, bool]) -> None:
        self.experiment = experiment
        self.started_at = schedule[0].started_at
        self._adapts = adapts
        arms = arms_of(schedule)
        self._arms: list[str] = [arms[number] for number in arms_by_slot(schedule)[-1]]

    def arm_of(self, player: str) -> str:
        return self._arms[slot_of(self.experiment, player)]

    def assign(self, party: Sequence[str]) -> dict[str, Assignment]:
        """By member. The first hosts."""
        slots = {player: slot_of(self.experiment, player) for player in party}
        host_arm = self._arms[slots[party[0]]]
        is_mixed = any(self._arms[slot] != host_arm for slot in slots.values())
        played = host_arm, is_mixed, self._adapts[host_arm]
        return {
            player: Assignment(self.experiment, slot, self._arms[slot], *played)
            for player, slot in slots.items()
        }


@lru_cache(maxsize=4096)  # A party's call asks many times for each member.
def slot_of(experiment: str, player: str) -> int:
    return ids.digest(experiment, player) % SLOT_COUNT


def rescheduled(
    schedules: Mapping[str, Schedule], experiment: Experiment | None, now: int
) -> dict[str, Schedule]:
    """The schedules by name, once the game file has this experiment. The latest comes last."""
    result = {name: list(schedule) for name, schedule in schedules.items()}
    if experiment:
        result[experiment.name] = result.pop(experiment.name, [])
    for name, schedule in result.items():
        shares = experiment.shares if experiment and name == experiment.name else {}
        if not schedule:
            schedule.append(Phase(now, shares))
        elif shares != (last := schedule[-1]).shares:
            schedule.append(Phase(max(now, last.started_at), shares))
        else:  # Another arm may have become the control.
            schedule[-1] = Phase(last.started_at, shares)
    return result


def arms_of(schedule: Schedule) -> list[str]:
    """All that it has had, starting with the present ones, of which the control is the first."""
    return list(dict.fromkeys(arm for phase in reversed(schedule) for arm in phase.shares))


def arms_by_slot(schedule: Schedule) -> NDArray[np.int_]:
    """For each phase and slot, a place in `arms_of`. It is NO_ARM while the experiment paused."""
    arms, first = arms_of(schedule), schedule[0]
    nobody = np.full(SLOT_COUNT, NO_ARM)
    # Each other arm starts at an even interval, and the control has the gaps. A rollout then keeps
    # its players even in a store that never saw the earlier shares.
    dealt = _redeal(nobody, dict.fromkeys(first.shares.keys() - {first.control}, 1.0), arms)
    table = []
    for phase in schedule:
        dealt = _redeal(dealt, phase.shares, arms) if phase.shares else dealt
        table.append(dealt if phase.shares else nobody)
    return np.array(table)


def _redeal(
    before: NDArray[np.int_], shares: Mapping[str, float], arms: Sequence[str]
) -> NDArray[np.int_]:
    """Each arm keeps its lowest slots, as far as its new share allows."""
    names = sorted(shares)
    totals = np.cumsum([shares[name] for name in names])
    counts = np.diff(np.rint(totals / totals[-1] * SLOT_COUNT).astype(int), prepend=0)
    numbers = [arms.index(name) for name in names]
    after, missing = np.full(SLOT_COUNT, NO_ARM), []
    for number, count in zip(numbers, counts, strict=True):
        kept = np.flatnonzero(before == number)[:count]
        after[kept] = number
        missing.append(count - len(kept))
    after[after == NO_ARM] = np.repeat(numbers, missing)
    return after
