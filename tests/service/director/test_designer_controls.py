"""What a game file and a request can ask of the director."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_client import Result, Status
from evenmatch_service.director.player import MAX_OPEN_ENCOUNTERS
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from tests.support.directors import director_of, play_round, script, true_chance
from tests.support.games import FOREST_TEXT

WON, LOST, QUIT, CANCELLED = Result.WON, Result.LOST, Result.QUIT, Result.CANCELLED


def test_a_request_can_set_its_own_target():
    director = director_of("target_win_rate = 0.6")
    assert director.begin_encounter("p").win_chance == pytest.approx(0.6, abs=0.01)
    harder = director.begin_encounter("p", target_win_rate=0.3)
    assert harder.win_chance == pytest.approx(0.3, abs=0.01)


def test_pacing_repeats_and_moves_only_with_counted_encounters():
    encounters = script(director_of("pacing = [0.8, 0.6, 0.4]"), [WON, CANCELLED, LOST, WON, WON])
    chances = [encounter.win_chance for encounter in encounters]
    assert chances == pytest.approx([0.8, 0.6, 0.6, 0.4, 0.8, 0.6], abs=0.01)


@pytest.mark.parametrize(
    ("brief", "floor", "ceiling"),
    [
        ({}, 0.3, 0.6),
        ({"min_opponent_level": 0.4, "max_opponent_level": 0.5}, 0.4, 0.5),
        ({"min_opponent_level": 0.1, "max_opponent_level": 0.9}, 0.3, 0.6),
        ({"max_opponent_level": 0.1}, 0.3, 0.3),
    ],
)
def test_a_request_narrows_the_games_floor_and_ceiling_but_never_widens_them(brief, floor, ceiling):
    director = director_of("min_opponent_level = 0.3\nmax_opponent_level = 0.6")
    loser, winner = (script(director, [r] * 25, r.name, **brief)[-1] for r in (LOST, WON))
    assert (loser.opponent_level, winner.opponent_level) == (floor, ceiling)
    assert loser.saturated
    assert winner.saturated


def test_no_level_moves_by_more_than_the_largest_step():
    encounters = script(director_of("max_step = 0.03\nally = true"), [LOST] * 15 + [WON] * 30)
    for axis in ("opponent_level", "ally_level"):
        steps = np.abs(np.diff([getattr(encounter, axis) for encounter in encounters]))
        assert steps.max() == pytest.approx(0.03)


def test_the_next_step_does_not_start_from_a_level_that_a_request_fixed():
    director = director_of("max_step = 0.05\nally = true")
    before = director.begin_encounter("p")
    director.begin_encounter("p", opponent_level=1, ally_level=0)
    after = director.begin_encounter("p")
    assert (after.opponent_level, after.ally_level) == (before.opponent_level, before.ally_level)


@pytest.mark.parametrize(
    ("settings", "brief"), [("opponent_level = 0.5", {}), ("", {"opponent_level": 0.5})]
)
def test_at_a_fixed_level_the_director_only_predicts_and_learns(settings, brief):
    director, rng = director_of(settings), np.random.default_rng(0)
    for skill in (0.35, 0.7):
        rounds = [play_round(director, str(skill), skill, rng, **brief) for _ in range(150)]
        assert {encounter.opponent_level for encounter, _ in rounds} == {0.5}
        predicted = np.mean([encounter.win_chance for encounter, _ in rounds[50:]])
        assert predicted == pytest.approx(rounds[0][1], abs=0.08)


@pytest.mark.parametrize(
    ("settings", "result", "assisted", "like"),
    [
        ("", QUIT, False, LOST),
        ("", WON, True, LOST),
        ('quits = "ignore"', QUIT, False, CANCELLED),
        ('assisted_wins = "ignore"', WON, True, CANCELLED),
        ('assisted_wins = "ignore"', LOST, True, LOST),
        ('assisted_wins = "win"', WON, True, WON),
    ],
)
def test_quits_and_assisted_wins_count_as_the_game_says(settings, result, assisted, like):
    director = director_of(settings)
    director.end_encounter(
        "p", director.begin_encounter("p").id, result, margin=1, assisted=assisted
    )
    expected = script(director_of(settings), [like])[-1]
    assert director.begin_encounter("p").opponent_level == expected.opponent_level


@pytest.mark.parametrize("escape", [{"result": QUIT}, {"result": WON, "assisted": True}])
def test_a_player_who_escapes_half_of_their_losses_still_meets_the_target(escape):
    director, rng, chances = director_of(), np.random.default_rng(1), []
    for _ in range(1500):
        encounter = director.begin_encounter("p")
        chances.append(true_chance(0.35, encounter))
        ending = {"result": WON if rng.random() < chances[-1] else LOST}
        if ending["result"] is LOST and rng.random() < 0.5:
            ending = escape
        director.end_encounter("p", encounter.id, **ending)
    assert np.mean(chances) == pytest.approx(0.7, abs=0.03)


def test_knobs_and_species_follow_their_own_axis():
    text = FOREST_TEXT.replace("[species.crow]", '[species.crow]\nfollows = "ally"')
    text = text.replace("[director]", "[director]\nally = true")
    text += 'heal = { range = [20, 2], follows = "ally" }'
    director = LocalClient(parse_game(text.encode(), ""), seed=0)
    encounter = director.begin_encounter("p", opponent_level=0.3, ally_level=0.75)
    assert encounter.knobs == {"wolf_count": 6, "heal": 6.5}
    assert encounter.species_levels == {"wolf": 0.3, "crow": 0.75}


def test_a_game_without_an_ally_gives_it_level_zero():
    assert director_of().begin_encounter("p", ally_level=0.9).ally_level == 0


def test_the_oldest_open_encounter_expires_uncounted_if_quits_are_ignored():
    director = director_of('quits = "ignore"')
    encounters = [director.begin_encounter("p") for _ in range(MAX_OPEN_ENCOUNTERS + 1)]
    assert director.end_encounter("p", encounters[0].id, LOST).status is Status.ALREADY_CLOSED
    assert director.begin_encounter("p").opponent_level == encounters[0].opponent_level
    assert director.end_encounter("p", encounters[2].id, LOST).status is Status.RECORDED


maybe_level = st.none() | st.floats(0, 1)
briefs = st.fixed_dictionaries(
    {
        "content": st.sampled_from(["", "a", "b"]),
        "target_win_rate": st.none() | st.floats(0, 1, exclude_min=True, exclude_max=True),
        "opponent_level": maybe_level,
        "ally_level": maybe_level,
        "min_opponent_level": st.none() | st.floats(0, 0.5),
        "max_opponent_level": st.none() | st.floats(0.5, 1),
    }
)


@given(
    st.booleans(), st.lists(st.tuples(briefs, st.sampled_from(Result), maybe_level), max_size=25)
)
def test_any_play_keeps_levels_and_knobs_within_bounds(ally, rounds):
    knob = "knobs.count = { range = [12.5, 2.5], integer = true }"
    director = director_of(f"ally = {str(ally).lower()}\n{knob}")
    for brief, result, margin in rounds:
        encounter = director.begin_encounter("p", **brief)
        low, high = brief["min_opponent_level"] or 0, brief["max_opponent_level"] or 1
        if brief["opponent_level"] is not None:
            low = high = brief["opponent_level"]
        assert low <= encounter.opponent_level <= high
        assert 0 <= encounter.ally_level <= 1
        assert 0 < encounter.win_chance < 1
        assert encounter.knobs["count"] in range(3, 13)
        director.end_encounter("p", encounter.id, result, margin=margin)
    assert all(map(math.isfinite, director.model().knowledge.parameters))
