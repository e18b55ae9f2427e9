"""What any number of anonymous players, all simulated, can do to the rest."""

import numpy as np
import pytest

from evenmatch_client import Fate, Outcome, Result
from evenmatch_service.ids import anonymous_id
from evenmatch_service.local import LocalClient
from tests.support.directors import director_of, play_campaign, play_round, script, true_chance
from tests.support.games import FOREST


def anonymous(name):
    return anonymous_id(str(name))


ONE_OF_EACH = (Result.WON, Result.LOST)
"""Anonymous players who have only won, or only lost, teach the game nothing at all."""


def lie(director, name_of, result, opening=ONE_OF_EACH, **brief):
    for n in range(300):
        script(director, [*opening, *[result] * 10], name_of(f"liar {n}"), **brief)


def first_level(director, player):
    return director.begin_encounter(player).opponent_level


@pytest.mark.parametrize("result", [Result.WON, Result.LOST])
def test_a_crowd_of_liars_moves_named_players_not_at_all_and_the_anonymous_a_little(result):
    level = 0.0 if result is Result.LOST else 1.0
    untouched = first_level(director_of(), "newcomer")
    capped, uncapped = director_of(), director_of()
    lie(capped, anonymous, result, opponent_level=level)
    lie(uncapped, str, result, opponent_level=level)
    assert first_level(capped, "newcomer") == untouched
    assert abs(first_level(capped, anonymous("newcomer")) - untouched) < 0.25
    assert abs(first_level(uncapped, "newcomer") - untouched) > 0.35


@pytest.mark.parametrize(
    ("content", "liars_win_rate"), [("", 0.7), ("", 1), ("den", 0), ("den", 1)]
)
def test_lying_margins_and_contents_move_honest_players_only_so_far(content, liars_win_rate):
    director, rng = director_of(), np.random.default_rng(3)
    for liar in map(anonymous, range(300)):
        for _ in range(10):
            encounter = director.begin_encounter(liar, content=content and "invented")
            won = rng.random() < liars_win_rate
            result = Result.WON if won else Result.LOST
            director.end_encounter(liar, encounter.id, result, margin=float(not won))
    chances = []
    for n, skill in enumerate(rng.normal(0.55, 0.1, 30)):
        for turn in range(15):
            encounter = director.begin_encounter(
                player := anonymous(f"honest {n}"), content=content
            )
            lead = 10 * (skill - encounter.opponent_level) + rng.logistic()
            result = Result.WON if lead > 0 else Result.LOST
            director.end_encounter(player, encounter.id, result, margin=np.tanh(abs(lead) / 4))
            chances += [true_chance(skill, encounter)] * (turn >= 5)
    assert np.mean(chances) == pytest.approx(0.7, abs=0.08)


@pytest.mark.parametrize(("opening", "most"), [((), 0.08), (ONE_OF_EACH, 0.13)])
def test_the_cap_tightens_as_named_players_teach(opening, most):
    director, rng = director_of(), np.random.default_rng(1)
    for player, skill in enumerate(rng.normal(0.55, 0.1, 100)):
        for _ in range(30):
            play_round(director, str(player), skill, rng)
    lie(director, anonymous, Result.WON, opening, opponent_level=1.0)
    shift = first_level(director, anonymous("newcomer")) - first_level(director, "newcomer")
    assert abs(shift) < most
    assert (abs(shift) > 0.01) == bool(opening)


def test_a_game_of_only_anonymous_players_learns_and_meets_its_target():
    director, rng = director_of(), np.random.default_rng(2)
    chances = [
        [play_round(director, anonymous(player), skill, rng)[1] for _ in range(40)]
        for player, skill in enumerate(rng.normal(0.75, 0.08, 80))
    ]
    assert np.mean(np.array(chances)[:, 10:]) == pytest.approx(0.7, abs=0.04)
    assert first_level(director, anonymous("new")) > first_level(director, "new") + 0.08


def test_a_game_of_only_anonymous_players_holds_a_boss_at_the_target():
    director, rng, chances = director_of('content = "equalise"'), np.random.default_rng(2), []
    for player, skill in enumerate(rng.normal(0.65, 0.08, 200)):
        chances.append(play_campaign(director, anonymous(player), [0, 0, 0, 2.5] * 2, rng, skill))
    assert np.array(chances)[100:, 3::4].mean() == pytest.approx(0.7, abs=0.08)


def test_liars_move_a_content_only_so_far():
    director = director_of('content = "equalise"')
    lie(director, anonymous, Result.LOST, (), content="tutorial", opponent_level=0.0)
    learning = director.engine.learners.of("duel", anonymous=True)
    director.engine.learners.flush()
    model = finish(learning.model())
    mean, _ = finish(learning.rater("tutorial", model))(0.0).difficulty(0.0, model.content_sd)
    assert 0.5 < mean <= 1.001
    assert director.content("tutorial").rating.precision == 0


def finish(coroutine):
    with pytest.raises(StopIteration) as finished:
        coroutine.send(None)
    return finished.value.value


def newcomers_speed(name_of_crowd, name_of_newcomer):
    service = LocalClient(FOREST, seed=1)
    for population in map(name_of_crowd, range(12)) if name_of_crowd else ():
        for _ in range(12):
            agents = service.spawn("crow", population, count=10)
            outcomes = [Outcome(a.id, Fate.DIED, {"score": a.traits["speed"]}) for a in agents]
            service.report("crow", population, outcomes)
    newcomers = (name_of_newcomer(f"newcomer {n}") for n in range(20))
    return np.mean(
        [a.traits["speed"] for n in newcomers for a in service.spawn("crow", n, count=20)]
    )


def test_anonymous_populations_give_half_a_head_start_and_only_to_their_like():
    cold, warm = newcomers_speed(None, str), newcomers_speed(str, str)
    assert newcomers_speed(anonymous, str) == cold
    assert cold + 0.5 < newcomers_speed(anonymous, anonymous) < warm - 0.3
    assert newcomers_speed(str, anonymous) == pytest.approx(warm, abs=0.3)
