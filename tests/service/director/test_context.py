"""What conditions, scores and contents' own targets do to a level."""

from statistics import fmean

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_lab.bench.playthroughs import DirectorHost
from evenmatch_sim.players.direction.session import Session
from tests.support.directors import director_of, restarted, script, settle

GEAR = "conditions.gear = {{ range = [0, 100], compensate = {} }}"


def level_with(director, player="0", **brief):
    encounter = director.begin_encounter(player, **brief)
    director.end_encounter(player, encounter.id, Result.CANCELLED)
    return encounter.opponent_level


def play_with_gear(director, seed=0):
    """Gear is worth 0.3 of the range. Returns the true chances of the second half."""
    rng, chances = np.random.default_rng(seed), []
    for turn in range(2400):
        player, gear = str(turn % 30), rng.uniform(0, 100)
        encounter = director.begin_encounter(player, conditions={"gear": gear})
        logit = 10 * (0.4 + 0.003 * gear - encounter.opponent_level)
        chances.append(settle(director, player, encounter, logit, rng))
    return chances[1200:]


@pytest.mark.parametrize("compensate", [0, 0.5, 1])
def test_the_designer_says_how_much_of_a_condition_is_offset(compensate):
    director = director_of(GEAR.format(compensate))
    assert fmean(play_with_gear(director)) == pytest.approx(0.7, abs=0.025)
    least, most, beyond = (level_with(director, conditions={"gear": g}) for g in (0, 100, 1e300))
    assert most - least == pytest.approx(0.3 * compensate, abs=0.001 + 0.1 * compensate)
    assert beyond == most


def test_a_missing_condition_is_as_usual_for_the_player():
    director = director_of(GEAR.format(1))
    play_with_gear(director)
    for player, gear in (("poor", 10), ("rich", 90)):
        for result in (Result.WON, Result.LOST) * 3:
            encounter = director.begin_encounter(player, conditions={"gear": gear})
            director.end_encounter(player, encounter.id, result)
        usual = level_with(director, player, conditions={"gear": gear})
        assert level_with(director, player, content="") == pytest.approx(usual, abs=0.03)


def test_starting_knowledge_carries_what_a_condition_is_worth():
    first = director_of(GEAR.format(1))
    play_with_gear(first)
    director = restarted(first, GEAR.format(1))
    encounter = director.begin_encounter("0", conditions={"gear": 0})
    director.end_encounter("0", encounter.id, Result.WON)
    assert level_with(director, conditions={"gear": 100}) > level_with(director) + 0.2


def scored_levels(scores, settings="", **ending):
    director, levels = director_of(settings), []
    for score in scores:
        encounter = director.begin_encounter("p", content="den")
        levels.append(encounter.opponent_level)
        director.end_encounter("p", encounter.id, Result.SCORED, score=score, **ending)
    return levels


def test_scores_of_one_and_zero_are_a_win_and_a_loss():
    scores, director, levels = [1, 0, 0, 0, 0, 1, 1, 0], director_of(), []
    for score in scores:
        encounter = director.begin_encounter("p", content="den")
        levels.append(encounter.opponent_level)
        director.end_encounter("p", encounter.id, Result.WON if score else Result.LOST)
    assert scored_levels(scores) == levels


def test_an_assisted_score_counts_as_an_assisted_win_does():
    assert scored_levels([0.9] * 3, assisted=True) == scored_levels([0] * 3)
    assert scored_levels([0.9] * 3, 'assisted_wins = "win"', assisted=True) == scored_levels(
        [0.9] * 3
    )


def test_pacing_gives_scores_their_build_up_peak_and_rest():
    director, rng = director_of("pacing = [0.8, 0.65, 0.4, 0.9]"), np.random.default_rng(0)
    scores = np.zeros((20, 80))
    for player, turn in np.ndindex(scores.shape):
        encounter = director.begin_encounter(str(player))
        chance = 1 / (1 + np.exp(-12 * (0.45 + player / 100 - encounter.opponent_level)))
        scores[player, turn] = score = rng.beta(6 * chance, 6 * (1 - chance))
        director.end_encounter(str(player), encounter.id, Result.SCORED, score=score)
    assert scores[10:, 12:].reshape(-1, 4).mean(axis=0) == pytest.approx(
        [0.8, 0.65, 0.4, 0.9], abs=0.05
    )


@pytest.mark.parametrize(("help_after", "first_helped"), [("3", 10), ("false", None)])
def test_a_content_that_is_meant_to_be_lost_waits_longer_for_help(help_after, first_helped):
    director = director_of(f"help_after = {help_after}\n[contents.wall]\ntarget_win_rate = 0.3")
    script(director, [Result.WON] * 12)
    chances = [each.win_chance for each in script(director, [Result.LOST] * 11, content="wall")]
    assert next((n for n, chance in enumerate(chances) if chance > 0.33), None) == first_helped


def test_gear_that_rises_through_a_campaign_is_not_blamed_for_it():
    """Gear is worth 0.2 of the range, and the stages get harder faster than it helps."""
    session = Session(DirectorHost(), slope=10, seed=0)
    session.start(GEAR.format(1))
    for person in session.people(100):
        for stage, progress in enumerate(np.linspace(0, 1, 20).tolist()):
            gear = float(np.clip(0.8 * progress + session.rng.normal(0.1, 0.15), 0, 1))
            brief = {"content": f"stage-{stage}", "conditions": {"gear": 100 * gear}}
            for _ in range(8):
                if session.play(person, 5 * progress - 1.5 - 2 * gear, **brief).won:
                    break
    assert session.director.model().effects.means["gear"] == pytest.approx(0.2, abs=0.13)
