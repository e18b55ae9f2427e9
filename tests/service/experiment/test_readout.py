import numpy as np
import pytest

from evenmatch_lab.bench.arms import equal_schedule, simulated_rows, winners
from evenmatch_service.experiment.allocation import SLOT_COUNT, Phase, arms_by_slot
from evenmatch_service.experiment.participation import DAY_S, ROW, Participation
from evenmatch_service.experiment.readout import Metric, read_out
from evenmatch_service.experiment.sequential import Sample, difference, mismatch_evidence
from evenmatch_service.experiment.verdicts import Outcome, conclude
from evenmatch_service.records.experiments import row_of

TWO = equal_schedule(2)
LATE = 100 * DAY_S


def rows_of(count, returns={}, schedule=TWO, seed=1):  # noqa: B006
    return simulated_rows(schedule, count, returns, np.random.default_rng(seed))


def test_a_row_is_stored_as_the_readout_reads_it():
    participation = Participation("e", 1, *range(2, 11))
    (row,) = np.frombuffer(row_of(participation), ROW)
    assert dict(zip(ROW.names, row.tolist(), strict=True)).items() < participation._asdict().items()


@pytest.mark.parametrize(("arm_count", "daily"), [(2, 20), (2, 1000), (5, 1000)])
def test_equal_arms_seldom_differ_at_any_of_30_looks(arm_count, daily):
    rng, counts = np.random.default_rng(1), daily * np.arange(1, 31)
    found = 0
    for rates in rng.binomial(daily, 0.2, (1000, arm_count, 30)).cumsum(axis=2) / counts:
        control, *arms = (list(map(Sample, counts, r, r * (1 - r) / counts)) for r in rates)
        pairs = (pair for arm in arms for pair in zip(arm, control, strict=True))
        gaps = (difference([pair], 0.05 / len(arms)) for pair in pairs)
        found += any(gap.low > 0 or gap.high < 0 for gap in gaps)
    assert found <= 50


def test_the_whole_readout_finds_a_lift_and_not_its_absence():
    assert winners(2, 40_000, {"arm 1": 0.22}, range(20)).count("arm 1") >= 16
    assert winners(5, 5000, {}, range(20)).count("") >= 19


@pytest.mark.parametrize(
    ("count", "rate", "outcome", "winner", "words"),
    [
        (40_000, 0.24, Outcome.BETTER, "arm 1", "more come back"),
        (40_000, 0.16, Outcome.WORSE, "control", "fewer come back"),
        (40_000, 0.2, Outcome.NO_CLEAR_DIFFERENCE, "", "fewer and"),
        (2000, 0.2, Outcome.TOO_EARLY, "", "Too early, about 2"),
        (0, 0.2, Outcome.TOO_EARLY, "", "Too early, about 2"),
    ],
)
def test_each_verdict(count, rate, outcome, winner, words):
    conclusion = conclude(read_out(TWO, rows_of(count, {"arm 1": rate}), LATE))
    verdict = conclusion.verdicts["arm 1"]
    assert (verdict.outcome, conclusion.winner, conclusion.warnings) == (outcome, winner, [])
    assert words in verdict.words


def test_two_shares_differ_by_no_more_than_the_whole():
    gap = read_out(TWO, rows_of(20), LATE).arms["arm 1"].figures[Metric.DAY_7_RETURN].difference
    assert (gap.low, gap.high) == (-1, 1)


def test_the_players_asked_for_are_enough_four_times_in_five():
    missing = conclude(read_out(TWO, rows_of(0), 0)).verdicts["arm 1"].missing_count
    all_rows = (rows_of(missing, {"arm 1": 0.22}, seed=seed) for seed in range(100))
    found = [conclude(read_out(TWO, rows, LATE, [Metric.DAY_7_RETURN])).winner for rows in all_rows]
    assert 70 <= found.count("arm 1") <= 90


def test_a_player_counts_toward_a_day_only_once_it_is_over():
    rows = rows_of(100)
    rows["entered_at"], rows["days"] = 0, 0xFF
    for now, counts in (
        (2 * DAY_S - 1, [0, 0]),
        (8 * DAY_S - 1, [100, 0]),
        (8 * DAY_S, [100, 100]),
    ):
        arms = read_out(TWO, rows, now).arms.values()
        days = Metric.DAY_1_RETURN, Metric.DAY_7_RETURN
        assert [sum(arm.figures[day].player_count for arm in arms) for day in days] == counts


def test_nobody_is_told_to_wait_for_an_arm_that_was_dropped():
    schedule = [Phase(0, {"control": 0.5, "arm 1": 0.49, "dropped": 0.01}), Phase(1, TWO[0].shares)]
    conclusion = conclude(read_out(schedule, rows_of(60_000), LATE))
    assert "its share is 0" in conclusion.verdicts["dropped"].words
    assert conclusion.words.startswith("No arm clearly")


def test_the_unit_is_the_player():
    """Encounters of one player are alike, so an interval over them would be far too narrow."""
    misses = 0
    for seed in range(100):
        rows, rng = rows_of(4000, seed=seed), np.random.default_rng(seed + 1000)
        rows["result_count"] = rows["encounter_count"] = rng.geometric(0.01, len(rows))
        rows["score_total"] = rng.binomial(rows["result_count"], rng.beta(2, 1, len(rows)))
        gap = read_out(TWO, rows, LATE).arms["arm 1"].figures[Metric.WIN_RATE].difference
        misses += not gap.low < 0 < gap.high
        assert gap.high - gap.low < 0.08
    assert misses <= 2


def test_a_rollout_among_less_loyal_players_does_not_make_its_arm_look_worse():
    schedule = [Phase(0, {"control": 0.9, "a": 0.1}), Phase(20 * DAY_S, {"control": 0.1, "a": 0.9})]
    rng, rows = np.random.default_rng(1), np.zeros(80_000, ROW)
    rows["entered_at"] = rng.integers(40 * DAY_S, size=len(rows))
    rows["slot"] = rng.integers(SLOT_COUNT, size=len(rows))
    rows["days"] = (
        rng.random(len(rows)) < np.where(rows["entered_at"] < 20 * DAY_S, 0.4, 0.1)
    ) << 7
    readout = read_out(schedule, rows, LATE)
    control, arm = (each.figures[Metric.DAY_7_RETURN] for each in readout.arms.values())
    assert arm.value < control.value - 0.15
    assert arm.difference.low < 0 < arm.difference.high
    assert not readout.has_wrong_sizes
    assert readout.arms["control"].moved_count == pytest.approx(32_000, rel=0.02)
    assert control.player_count == pytest.approx(40_000 - 32_000 * 8 / 20, rel=0.02)
    assert len(conclude(readout).warnings) == 2


def test_arms_of_the_wrong_size_get_a_warning_and_no_verdict():
    rows = rows_of(40_000, {"arm 1": 0.3})
    is_lost = (arms_by_slot(TWO)[0][rows["slot"]] == 1) & (np.arange(len(rows)) % 12 == 0)
    conclusion = conclude(read_out(TWO, rows[~is_lost], LATE))
    assert (conclusion.winner, conclusion.verdicts["arm 1"].outcome) == ("", Outcome.WRONG_SIZES)
    assert "wrong sizes" in conclusion.warnings[0]


def test_arms_of_the_right_size_hardly_ever_get_it():
    shares = {"control": 0.1, "a": 0.45, "b": 0.45}
    draws = np.random.default_rng(1).multinomial(300, list(shares.values()), (1000, 30))
    evidence = [
        max(mismatch_evidence(dict(zip(shares, look, strict=True)), shares) for look in looks)
        for looks in draws.cumsum(axis=1).tolist()
    ]
    assert np.greater(evidence, np.log(1000)).sum() <= 2
