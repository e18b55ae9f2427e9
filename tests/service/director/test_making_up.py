"""`make_up`, which holds each player's mean so far at the target."""

from statistics import fmean

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_sim.players.direction.genres import health_kept
from tests.support.directors import director_of, script


def surplus(director):
    player = director.run(director.engine.controls.player(PlayerName("duel", "p")))
    return player.steering.surplus


def miss_over_20_slices(settings):
    director, rng, misses = director_of(settings), np.random.default_rng(0), []
    for player, skill in enumerate(np.linspace(0.3, 0.9, 8)):
        scores = []
        for _ in range(20):
            met = director.begin_encounter(str(player))
            scores.append(health_kept(12 * (skill - met.opponent_level), rng))
            director.end_encounter(str(player), met.id, Result.SCORED, score=scores[-1])
        misses.append(abs(fmean(scores) - 0.7))
    return fmean(misses)


def test_a_newcomers_mean_comes_much_nearer_the_target():
    assert miss_over_20_slices("make_up = true") < 0.5 * miss_over_20_slices("")


@pytest.mark.parametrize(("result", "bound"), [(Result.WON, 1.5), (Result.LOST, -1.5)])
def test_a_long_streak_leaves_only_so_much_to_make_up(result, bound):
    director = director_of("make_up = true")
    script(director, [result] * 12)
    assert surplus(director) == bound


@pytest.mark.parametrize("settings", ["", "make_up = true\nadapt = false"])
def test_nothing_builds_up_while_it_is_not_in_use(settings):
    director = director_of(settings)
    script(director, [Result.WON] * 3)
    assert surplus(director) == 0


def test_a_presumed_loss_that_was_a_win_counts_as_one():
    director = director_of("make_up = true")
    late = director.begin_encounter("p")
    script(director, [Result.WON] * 2)
    assert surplus(director) == pytest.approx(0.3 - 0.7 + 0.3)
    director.end_encounter("p", late.id, Result.WON)
    assert surplus(director) == pytest.approx(3 * 0.3)
