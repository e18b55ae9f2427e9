"""What the director learns of players and games, and how little any one player can bend it."""

import copy
import math
from dataclasses import replace

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_service.director.config import DEFAULT_CONFIG as CONFIG
from evenmatch_service.director.config import Jumps
from evenmatch_service.director.insight import newcomer_win_chances
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.mix import UNNAMED
from evenmatch_service.director.model import Model
from evenmatch_service.director.parameters import NAMES
from evenmatch_service.director.skill import Skill
from evenmatch_service.director.update import Observation, observe
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.records.registry import CONTENT, KNOWLEDGE, PLAYER
from evenmatch_sim.players.direction.cohort import Study
from evenmatch_sim.players.direction.play import play
from tests.support.directors import (
    director_for,
    director_of,
    play_campaign,
    play_contents,
    play_round,
    restarted,
    settle,
)

ROUNDS = np.arange(80)


def learn(skill, knowledge, level, won, config=CONFIG):
    seen = Observation(UNNAMED, None, level, None, won)
    return observe(skill, Model(knowledge, config), seen, slot=0)


@pytest.mark.parametrize(
    "skills",
    [
        0.35 + 0.4 * (1 - np.exp(-ROUNDS / 25)),
        0.75 - 0.01 * np.clip(ROUNDS - 30, 0, 25),
        0.45 + 0.3 * (ROUNDS >= 40),
        0.75 - 0.3 * (ROUNDS >= 40),
    ],
    ids=["learns", "rusts", "suddenly better", "suddenly worse"],
)
def test_a_player_who_changes_is_followed(skills, rng):
    director = director_of()
    play(director, Study(slope=10, player_count=20), seed=0)
    chances = np.array(
        [[play_round(director, str(n), skill, rng)[1] for skill in skills] for n in range(20)]
    )
    assert chances[:, -10:].mean() == pytest.approx(0.7, abs=0.06)


def test_only_the_order_of_margins_matters():
    first, second = (
        play(director_of(), Study(slope=12, player_count=20, squash=squash), seed=1).error
        for squash in (lambda size: size / (1 + size), lambda size: 1e-9 * size**3)
    )
    assert first == pytest.approx(second, rel=0.01)


@pytest.mark.parametrize("target", [0.3, 0.9])
def test_other_targets_are_met(target):
    study = Study(slope=9, target=target)
    record = play(director_for(study), study, seed=1)
    assert record.true_chances.mean() == pytest.approx(target, abs=0.025)


def test_predictions_are_calibrated_at_fixed_levels(rng):
    director, pairs = director_of(), []
    for player in map(str, range(80)):
        skill = rng.uniform(0.2, 0.7)
        for level in rng.random(50):
            encounter = director.begin_encounter(player, opponent_level=level)
            chance = settle(director, player, encounter, 9 * (skill - level**2), rng)
            pairs.append((encounter.win_chance, chance))
    predicted, true = np.array(pairs[1000:]).T
    for band in range(5):
        inside = (predicted * 5).astype(int) == band
        assert true[inside].mean() == pytest.approx(predicted[inside].mean(), abs=0.05)


@pytest.mark.parametrize(
    "name", ["log_slope", "log_drift_sd", "log_newcomer_sd", "newcomer_mean", "log_steepness_7"]
)
def test_scores_are_derivatives_of_the_log_probability(name, rng):
    # Jumps are not differentiated.
    config = replace(CONFIG, skill_jumps=Jumps(0, 1, 0))
    column = NAMES.index(name)
    rounds = list(zip(rng.uniform(0.2, 0.7, 30), rng.random(30) < 0.6, strict=True))

    def replay(nudge):
        knowledge, skill, rows = Knowledge.new(CONFIG), Skill(), []
        knowledge.parameters[column] += nudge
        for level, won in rounds:
            lesson = learn(skill, knowledge, level, bool(won), config)
            chance = lesson.chance if won else 1 - lesson.chance
            rows.append((math.log(chance), lesson.residual * lesson.gradient[column]))
        return np.array(rows)

    measured = (replay(0.01) - replay(-0.01))[:, 0] / 0.02
    assert np.linalg.norm(replay(0)[:, 1] - measured) < 0.25 * np.linalg.norm(measured)


def throw_round(director, won, margin=None, **brief):
    encounter = director.begin_encounter("hostile", **brief)
    result = Result.WON if won else Result.LOST
    director.end_encounter("hostile", encounter.id, result, margin=margin)


@pytest.mark.parametrize(
    "wins",
    [lambda _: False, lambda _: True, lambda turn: turn // 8 % 2 == 0],
    ids=["loses", "wins", "streaks"],
)
def test_one_player_barely_moves_the_game(learned, wins, rng):
    before = copy.deepcopy(learned)
    for turn in range(3000):
        throw_round(learned, wins(turn), rng.random())
    levels = [game.begin_encounter("newcomer").opponent_level for game in (before, learned)]
    assert levels[0] == pytest.approx(levels[1], abs=0.03)

    # They have had their share, so no number of further rounds could do more.
    weight = learned.model().knowledge.total_weight
    throw_round(learned, wins(3000))
    assert learned.model().knowledge.total_weight - weight < 2e-8


def test_one_player_barely_moves_a_content(learned, rng):
    play_contents(learned, {"cave": 0, "swamp": 0}, rng, player_count=30, round_count=40)
    before = learned.begin_encounter("newcomer", content="cave").win_chance
    for _ in range(2000):
        for name in ("cave", "swamp"):
            throw_round(learned, name == "swamp", content=name)
    after = learned.begin_encounter("newcomer", content="cave").win_chance
    assert after == pytest.approx(before, abs=0.04)


@pytest.mark.parametrize("won", [False, True])
def test_one_player_does_not_own_a_new_content(learned, won, rng):
    director = restarted(learned, 'content = "equalise"')
    before = copy.deepcopy(director)
    for _ in range(100):
        throw_round(director, won, content="0")
        throw_round(director, not won, content="other")
    was, now = (g.begin_encounter("new", content="0").opponent_level for g in (before, director))
    assert now == pytest.approx(was, abs=0.07)
    assert director.model().content_sd < 1.4 * before.model().content_sd
    assert director.model().slope == pytest.approx(before.model().slope, rel=0.05)


@pytest.mark.parametrize("player_count", [1, 3, 12])
def test_a_hard_boss_is_learned_from_few_players(player_count, rng):
    director = director_of('content = "equalise"')
    chances = [
        play_campaign(director, str(turn % player_count), [0, 3] * 10, rng) for turn in range(24)
    ]
    assert np.array(chances)[12:, 1::2].mean() == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize(("player_count", "round_count"), [(1, 2000), (3, 1000), (20, 300)])
def test_a_small_game_follows_a_patch_to_the_ally(player_count, round_count, rng):
    director, errors = director_of("ally = true"), []
    for weight in (0.2, 1.0):
        for player in [*map(str, range(player_count))] * round_count:
            encounter = director.begin_encounter(player)
            lead = 0.55 + weight * (encounter.ally_level - 0.5) - encounter.opponent_level
            errors.append(abs(settle(director, player, encounter, 12 * lead, rng) - 0.7))
    assert np.mean(errors[-500:]) < 0.1


def test_knowledge_follows_a_patch():
    director = director_of()
    play(director, Study(slope=9, player_count=300), seed=1)
    before = director.begin_encounter("newcomer").opponent_level
    play(director, Study(slope=9, player_count=200, starting_skills=(0.1, 0.55)), seed=2)
    after = director.begin_encounter("newcomer").opponent_level
    assert after == pytest.approx(before - 0.2, abs=0.06)


def test_a_content_follows_a_patch(rng):
    director = director_of('content = "equalise"')
    play_contents(director, {"cave": -1, "boss": 1}, rng, player_count=30)
    chances = play_contents(director, {"cave": 0, "boss": 0}, rng, player_count=60)
    assert list(chances.values()) == pytest.approx([0.7, 0.7], abs=0.06)


def test_stale_lessons_do_not_overshoot(rng):
    knowledge = Knowledge.new(CONFIG)
    wins = (rng.random(1000) < 0.7).tolist()
    knowledge.fold([learn(Skill(), knowledge, 0.5, won) for won in wins], CONFIG)
    assert newcomer_win_chances(Model(knowledge, CONFIG), [0.5]) == pytest.approx([0.7], abs=0.05)


def test_records_stay_small_however_many_contents_are_played(learned):
    for n in range(1000):
        throw_round(learned, n % 2, n / 1000, content=f"map-{n}")
    learned.model()
    keys = [PlayerName("duel", "hostile").key, KNOWLEDGE.key("duel")]
    keys.append(CONTENT.key("duel", name="map-0"))
    player, knowledge, content = learned.run(learned.engine.store.load(keys))
    assert PLAYER.decode(player.data).skill.encounter_count == 1000
    assert len(player.data) < 2048
    assert len(knowledge.data) < 8000
    assert len(content.data) < 400
