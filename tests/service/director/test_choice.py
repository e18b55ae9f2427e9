"""The levels that are chosen, with and without an ally."""

import pickle

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_service.director.insight import newcomer_win_chances
from evenmatch_sim.players.direction.cohort import Study
from evenmatch_sim.players.direction.play import play
from tests.support.directors import (
    director_after,
    director_of,
    play_campaign,
    play_contents,
    restarted,
    script,
)


@pytest.mark.parametrize("target", [0.3, 0.5, 0.7, 0.85])
def test_the_predicted_chance_is_the_target(either, target):
    encounter = either.begin_encounter("p", target_win_rate=target)
    assert encounter.win_chance == pytest.approx(target, abs=1e-4)
    assert not encounter.saturated


def test_choosing_teaches_nothing(director):
    script(director, [Result.WON, Result.LOST, Result.WON])
    before = pickle.dumps((director.model().knowledge, director.content("boss")))
    expected = director.begin_encounter("p")
    director.begin_encounter("p", content="boss")
    assert pickle.dumps((director.model().knowledge, director.content("boss"))) == before
    assert director.begin_encounter("p").opponent_level == expected.opponent_level


def test_a_floor_or_a_ceiling_saturates(director):
    hard = director.begin_encounter("p", min_opponent_level=0.8)
    easy = director.begin_encounter("p", max_opponent_level=0.1)
    assert (hard.opponent_level, hard.saturated) == (0.8, True)
    assert (easy.opponent_level, easy.saturated) == (0.1, True)
    assert hard.win_chance < 0.7 < easy.win_chance


def test_the_largest_step_delays_but_does_not_saturate(director):
    director = restarted(director, "ally = true\nmax_step = 0.05")
    before = director.begin_encounter("p", target_win_rate=0.999)
    assert before.opponent_level < 0.1
    encounter = director.begin_encounter("p")
    assert encounter.opponent_level == pytest.approx(before.opponent_level + 0.05)
    assert encounter.win_chance > 0.9
    assert not encounter.saturated


def test_the_ceiling_wins_over_the_step(director):
    director = restarted(director, "max_step = 0.05")
    assert director.begin_encounter("p", target_win_rate=0.01).opponent_level > 0.8
    assert director.begin_encounter("p", max_opponent_level=0.5).opponent_level == 0.5


def test_one_fixed_level_is_balanced_by_the_other(history):
    director = director_after(history, ally=True)
    by_ally = director.begin_encounter("p", opponent_level=0.45)
    by_opponent = director.begin_encounter("p", ally_level=0.9)
    assert (by_ally.opponent_level, by_opponent.ally_level) == (0.45, 0.9)
    assert (by_ally.win_chance, by_opponent.win_chance) == pytest.approx((0.7, 0.7), abs=1e-4)


@pytest.mark.parametrize(
    "fixed", [{"opponent_level": 1}, {"ally_level": 0}, {"opponent_level": 1, "ally_level": 0}]
)
def test_saturation_is_of_the_whole_range_whatever_is_fixed(fixed):
    director = director_of("ally = true\nmin_opponent_level = 0.45")
    assert not director.begin_encounter("p", **fixed).saturated
    assert director.begin_encounter("p", min_opponent_level=0.9, **fixed).saturated


def test_a_fixed_level_is_predicted_from_the_learned_curve(director):
    model = director.model()
    encounter = director.begin_encounter("p", opponent_level=0.9)
    assert (encounter.opponent_level, encounter.saturated) == (0.9, False)
    assert [encounter.win_chance] == pytest.approx(newcomer_win_chances(model, [0.9]))


def test_the_learned_curve_only_falls(director):
    assert (np.diff(newcomer_win_chances(director.model(), np.linspace(0, 1, 41))) < 0).all()


@pytest.mark.parametrize("weight", [0.05, 0.5, 1.2])
def test_the_allys_weight_is_learned_while_its_level_varies(weight):
    director = director_of("ally = true")
    record = play(director, Study(slope=12, player_count=60, ally_weight=weight), seed=2)
    assert director.model().ally_weight == pytest.approx(weight, abs=0.2)
    assert record.ally_levels.std(axis=1).min() > 0.1


@pytest.mark.parametrize("skill", [-0.1, 1.25])
def test_the_ally_extends_the_range(skill):
    director = director_of("ally = true")
    play(director, Study(slope=12, player_count=40, ally_weight=0.8), seed=3)
    study = Study(
        12, player_count=1, round_count=600, starting_skills=(skill, skill), ally_weight=0.8
    )
    assert play(director, study, seed=4).true_chances.mean() == pytest.approx(0.7, abs=0.06)


def test_equalise_aims_each_content_at_the_target(director, rng):
    director = restarted(director, 'content = "equalise"')
    chances = play_contents(director, {"tutorial": -1.5, "boss": 1.5}, rng, player_count=20)
    assert list(chances.values()) == pytest.approx([0.7, 0.7], abs=0.06)


def test_a_lone_player_teaches_the_contents(rng):
    director, difficulties = director_of('content = "equalise"'), {"tutorial": -1.5, "boss": 1.5}
    chances = play_contents(director, difficulties, rng, player_count=1, round_count=600)
    assert list(chances.values()) == pytest.approx([0.7, 0.7], abs=0.1)


@pytest.mark.parametrize(
    "campaign",
    [np.repeat([-2, -1, 0, 1, 2], 12), np.repeat([-2, 2], 30), np.repeat([-2, -1, 0, 1, 2], 40)],
    ids=["five stages", "tutorial then boss", "five long stages"],
)
def test_preserve_meets_the_target_over_a_campaign_that_gets_harder(campaign, rng):
    director = director_of()
    chances = np.array([play_campaign(director, str(n), campaign, rng) for n in range(40)])[20:]
    assert chances.mean() == pytest.approx(0.7, abs=0.05)
    assert chances[:, :12].mean() > chances[:, -12:].mean() + 0.3


@pytest.mark.parametrize("difficulty", [-2, 2])
def test_a_player_who_stays_on_one_content_finds_it_as_authored(difficulty, rng):
    director = director_of("help_after = false")
    usual = [play_campaign(director, str(n), [-2, 2] * 25, rng) for n in range(20)]
    authored = np.array(usual)[10:, int(difficulty > 0) :: 2].mean()
    chances = [play_campaign(director, f"p{n}", [difficulty] * 150, rng)[50:] for n in range(4)]
    assert np.mean(chances) == pytest.approx(authored, abs=0.12)


@pytest.mark.parametrize("skill", [0.3, 0.8])
def test_a_game_of_one_named_content_meets_the_target(skill, rng):
    chances = [play_campaign(director_of(), "p", [0] * 300, rng, skill)[100:] for _ in range(6)]
    assert np.mean(chances) == pytest.approx(0.7, abs=0.04)
