"""Inputs that have broken other rating systems."""

import copy
import math

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_sim.players.direction.cohort import Study, soft_margin
from evenmatch_sim.players.direction.play import play
from tests.support.directors import (
    ALLY_WEIGHT,
    director_after,
    play_contents,
    script,
    settle,
)

pytestmark = pytest.mark.slow

WON, LOST = Result.WON, Result.LOST


@pytest.fixture(params=[None, 0, 0.1, 0.5, 1], ids="margin {}".format)
def margin(request):
    """None, or one that the game sends whatever happened."""
    return request.param


def test_alternating_results_move_the_level_gently(either, margin):
    levels = [
        encounter.opponent_level for encounter in script(either, [WON, LOST] * 40, margin=margin)
    ]
    assert np.abs(np.diff(levels[4:])).max() < 0.15


def test_a_newcomer_who_loses_ten_gets_an_easy_level(either, margin):
    assert script(either, [LOST] * 10, margin=margin)[-1].opponent_level < 0.1


def test_deliberate_losses_are_soon_forgotten(either, margin):
    assert script(either, [LOST] * 30 + [WON] * 15, margin=margin)[-1].opponent_level > 0.35


def test_a_champion_who_starts_losing_is_soon_relieved(either, margin):
    encounters = script(either, [WON] * 3000 + [LOST] * 12, margin=margin)
    assert encounters[3000].opponent_level > 0.95
    assert encounters[3000].saturated
    assert encounters[-1].opponent_level < 0.75
    assert all(0 < encounter.win_chance < 1 for encounter in encounters)


@pytest.mark.parametrize("content_count", [1, 5, 1000])
def test_a_champion_is_relieved_however_the_losses_are_spread_over_contents(
    director, content_count
):
    for turn, result in enumerate([WON] * 400 + [LOST] * 8):
        encounter = director.begin_encounter("p", content=f"map-{turn % content_count}")
        director.end_encounter("p", encounter.id, result)
        if turn == 400:
            assert encounter.opponent_level > 0.95
    last = director.begin_encounter("p", content=f"map-{408 % content_count}")
    assert last.opponent_level < 0.75


@pytest.mark.parametrize(
    "escape", [{"result": Result.QUIT}, {"result": WON, "assisted": True}], ids=["quits", "buys"]
)
def test_a_player_who_escapes_half_of_their_losses_keeps_the_true_win_rate(
    either, rng, escape, margin
):
    chances = []
    for _ in range(1500):
        encounter = either.begin_encounter("p")
        logit = 12 * (0.3 + ALLY_WEIGHT * encounter.ally_level - encounter.opponent_level)
        hidden = logit + rng.logistic()
        ending = {"result": WON if hidden > 0 else LOST}
        if hidden < 0 and rng.random() < 0.5:
            ending = escape
        sent = soft_margin(abs(hidden)) if margin is None else margin
        either.end_encounter("p", encounter.id, margin=sent, **ending)
        chances.append(1 / (1 + math.exp(-logit)))
    assert np.mean(chances) == pytest.approx(0.7, abs=0.04)


def test_a_boss_stays_harder_than_a_tutorial(either, rng, margin):
    chances = play_contents(
        either, {"tutorial": -1.5, "boss": 1.5}, rng, player_count=10, margin=margin
    )
    assert chances["tutorial"] > chances["boss"] + 0.3
    assert np.mean(list(chances.values())) == pytest.approx(0.7, abs=0.05)
    boss, tutorial = (either.begin_encounter("0", content=name) for name in ("boss", "tutorial"))
    assert boss.win_chance < tutorial.win_chance - 0.3


@pytest.mark.parametrize(
    ("history", "ally", "margin"),
    [
        ("fresh", False, None),
        ("gentle", False, None),
        ("steep", False, None),
        ("steep", False, 0.1),
        ("fresh", True, None),
    ],
)
def test_estimates_neither_drift_nor_spread_in_100_000_rounds(history, ally, margin, rng):
    director, skills, levels = director_after(history, ally), np.linspace(0.25, 0.85, 50), []
    for turn in range(1, 2001):
        for n, skill in enumerate(skills.tolist()):
            encounter = director.begin_encounter(str(n))
            support = ally * ALLY_WEIGHT * (encounter.ally_level - 0.5)
            logit = 10 * (skill + support - encounter.opponent_level)
            settle(director, str(n), encounter, logit, rng, margin)
        if turn % 250 == 0:
            met = (director.begin_encounter(str(n), ally_level=0.5) for n in range(len(skills)))
            levels.append([encounter.opponent_level for encounter in met])
    true_levels = skills - math.log(0.7 / 0.3) / 10
    assert np.mean(levels, axis=1) == pytest.approx(true_levels.mean(), abs=0.03)
    assert np.std(levels, axis=1) == pytest.approx(skills.std(), abs=0.03)


def test_the_same_calls_give_the_same_levels(either):
    study = Study(slope=9, player_count=8, ally_weight=0.5)
    first, second = (play(copy.deepcopy(either), study, seed=1) for _ in range(2))
    assert np.array_equal(first.opponent_levels, second.opponent_levels)
    assert np.array_equal(first.ally_levels, second.ally_levels)
