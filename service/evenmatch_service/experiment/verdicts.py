"""Says what a readout shows, in plain words.

Day-7 return alone decides. Of six figures, one or another would often differ by chance.
"""

from __future__ import annotations

import math
from enum import Enum, auto
from typing import NamedTuple

from evenmatch_service.experiment.readout import ArmReadout, Metric, Readout
from evenmatch_service.experiment.sequential import pair_size, size_to_find
from evenmatch_service.game.wording import counted, show

_DECIDING = Metric.DAY_7_RETURN
_ASSUMED_RETURN = 0.2
_ASSUMED_WEIGHT = 50
"""In players. It only serves to say how many more are needed."""
_LIFT_TO_FIND = 0.1
"""As a share of the control's return."""
_LEAST_LIFT = 0.01


class Outcome(Enum):
    TOO_EARLY = auto()
    BETTER = auto()
    WORSE = auto()
    NO_CLEAR_DIFFERENCE = auto()
    WRONG_SIZES = auto()


class Verdict(NamedTuple):
    outcome: Outcome
    words: str
    missing_count: int = 0
    """About how many more players must enter the experiment, in all arms together."""


class Conclusion(NamedTuple):
    verdicts: dict[str, Verdict]
    """For each arm but the control."""
    winner: str
    """Empty if there is none."""
    words: str
    warnings: list[str]


def conclude(readout: Readout) -> Conclusion:
    control, *others = readout.arms
    verdicts = {arm: _verdict(readout, readout.arms[arm], readout.arms[control]) for arm in others}
    outcomes = {verdict.outcome for verdict in verdicts.values()}
    # An arm that has been dropped gets no more players, so nobody should wait for it.
    awaited = [verdicts[arm] for arm in others if readout.arms[arm].share] or verdicts.values()
    better = [arm for arm in others if verdicts[arm].outcome is Outcome.BETTER]
    winner = ""
    if readout.has_wrong_sizes:
        words = "No verdict: the arms are not the size that they should be."
    elif better:
        winner = max(better, key=lambda arm: readout.arms[arm].figures[_DECIDING].difference or ())
        words = f"{show(winner)} brings more players back on day 7 than the control does."
        if len(better) > 1:
            words += " Of the arms that do, it leads, though not surely."
    elif outcomes == {Outcome.WORSE}:
        winner, words = control, "The control brings more players back on day 7 than any other arm."
    elif early := [each for each in awaited if each.outcome is Outcome.TOO_EARLY]:
        words = max(early, key=lambda verdict: verdict.missing_count).words
    else:
        words = "No arm clearly brings more players back on day 7 than the control does."
    return Conclusion(verdicts, winner, words, _warnings(readout))


def _verdict(readout: Readout, arm: ArmReadout, control: ArmReadout) -> Verdict:
    if readout.has_wrong_sizes:
        return Verdict(Outcome.WRONG_SIZES, "No verdict, since the arms have the wrong sizes.")
    own, usual = arm.figures[_DECIDING], control.figures[_DECIDING]
    if (gap := own.difference) and gap.low > 0:
        more = f"{100 * gap.low:.1f} to {100 * gap.high:.1f} more"
        return Verdict(Outcome.BETTER, f"Better: of 100 players, {more} come back on day 7.")
    if gap and gap.high < 0:
        fewer = f"{-100 * gap.high:.1f} to {-100 * gap.low:.1f} fewer"
        return Verdict(Outcome.WORSE, f"Worse: of 100 players, {fewer} come back on day 7.")

    returned = (usual.value or 0) * usual.player_count + _ASSUMED_RETURN * _ASSUMED_WEIGHT
    rate = returned / (usual.player_count + _ASSUMED_WEIGHT)
    lift = max(_LIFT_TO_FIND * rate, _LEAST_LIFT)
    needed = size_to_find(lift, math.sqrt(rate * (1 - rate)), readout.alpha)
    if gap and pair_size(own.player_count, usual.player_count) >= needed:
        span = f"between {-100 * gap.low:.1f} fewer and {100 * gap.high:.1f} more"
        words = f"No clear difference: of 100 players, {span} come back on day 7."
        return Verdict(Outcome.NO_CLEAR_DIFFERENCE, words)
    if readout.ended_at is not None:
        return Verdict(Outcome.TOO_EARLY, "It ended too early to tell.")
    if not (gain := pair_size(arm.share, control.share)):
        empty = "the control" if arm.share else "the arm"
        words = f"Too early, and {empty} gets no more players, since its share is 0."
        return Verdict(Outcome.TOO_EARLY, words)
    entered = pair_size(
        own.player_count + arm.waiting_count, usual.player_count + control.waiting_count
    )
    if entered >= needed:
        words = "Too early: enough players have entered, but their day 7 is not over."
        return Verdict(Outcome.TOO_EARLY, words)
    missing = _roughly((needed - entered) / gain)
    return Verdict(Outcome.TOO_EARLY, f"Too early, about {missing:,} more players.", missing)


def _warnings(readout: Readout) -> list[str]:
    arms, warnings = readout.arms, []
    if readout.has_wrong_sizes:
        sizes = ", ".join(
            f"{show(name)} has {counted(arm.player_count, 'player')} for an expected "
            f"{arm.expected_count:,.0f}"
            for name, arm in arms.items()
        )
        warnings.append(
            f"The arms have the wrong sizes: {sizes}. Some players of an arm are not being "
            "counted, as when its settings crash the game, or players choose their ids. Mend that, "
            "and give the experiment a new name."
        )
    if moved_count := sum(arm.moved_count for arm in arms.values()):
        warnings.append(
            f"A change of shares, or a pause, took {counted(moved_count, 'player')} out of "
            "their arm. They count only toward the days of return that were over by then."
        )
    if readout.phase_count > 1:
        warnings.append(
            "The shares have changed, so players are compared with those who entered under the "
            "same shares. A difference may then be unlike that of the two figures beside it."
        )
    return warnings


def _roughly(count: float) -> int:
    """Rounded up to two digits."""
    step = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return int(math.ceil(count / step) * step)
