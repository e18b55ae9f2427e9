"""One player who lies cannot move the levels of the rest, and one who is alone is still heard."""

import copy
from functools import cache
from itertools import product

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_lab.bench.playthroughs import DirectorHost
from evenmatch_service.director import encounter as service
from evenmatch_sim.players.direction.session import Session
from tests.support.devices import Device
from tests.support.directors import director_of, settle
from tests.support.replicas import ADMIN_KEY

HARMLESS = 0.03
RESULTS = {
    "wins": lambda turn: (True, 1.0),
    "losses": lambda turn: (False, 0.0),
    "inverted": lambda turn: (turn % 2 == 1, turn % 2),
    "alternating": lambda turn: (turn % 2 == 1, None),
    "streaks": lambda turn: (turn // 8 % 2 == 1, None),
}
"""Whether the liar claims a win, and at what level. None is the director's own."""
CONTENTS = {
    "half invented": lambda turn, won: f"invented-{turn}" * (turn // 2 % 2),
    "invented in runs": lambda turn, won: f"invented-{turn // 6}",
    "real": lambda turn, won: f"map-{5 * won}",
}
VETERAN, TEAMMATE = "simulated-4", "simulated-5"


@cache
def game_of_maps(settings):
    session = Session(DirectorHost(), slope=10, seed=7)
    session.start(settings)
    for person in session.people(30):
        for number in session.rng.integers(6, size=30).tolist():
            session.play(person, 0.5 * number - 1.0, content=f"map-{number}")
    return session.director


@cache
def game_of_gear_and_parties():
    session = Session(DirectorHost(), slope=10, seed=7)
    session.start("conditions.gear.range = [0, 1]")
    session.has_margins = True
    people = session.people(30)
    for n, person in enumerate(people):
        for turn, gear in enumerate(session.rng.random(30).tolist()):
            teammates = [people[n - 1].name] * (turn % 3 == 0 and n > 0)
            session.play(person, 1.5 - 3.0 * gear, conditions={"gear": gear}, teammates=teammates)
    return session.director


def lie(director, won, level, **brief):
    encounter = director.begin_encounter("liar", opponent_level=level, **brief)
    result = Result.WON if won else Result.LOST
    director.end_encounter("liar", encounter.id, result, margin=float(won))


def levels(director, briefs):
    director.model()  # Folds the lessons that wait.
    return [
        director.begin_encounter(player, **brief).opponent_level
        for player in ("newcomer", VETERAN)
        for brief in briefs
    ]


@pytest.mark.parametrize("contents", CONTENTS)
@pytest.mark.parametrize("results", RESULTS)
@pytest.mark.parametrize("settings", ["", 'content = "equalise"'], ids=["preserve", "equalise"])
def test_a_liar_does_not_move_others_levels(settings, results, contents):
    honest, lied_to = (copy.deepcopy(game_of_maps(settings)) for _ in range(2))
    for turn in range(200):
        won, level = RESULTS[results](turn)
        lie(lied_to, won, level, content=CONTENTS[contents](turn, won))
    briefs = [{}, {"content": "map-0"}, {"content": "map-5"}]
    assert levels(lied_to, briefs) == pytest.approx(levels(honest, briefs), abs=HARMLESS)


@pytest.mark.parametrize("results", RESULTS)
def test_a_liar_does_not_move_conditions_parties_or_margins(results):
    honest, lied_to = (copy.deepcopy(game_of_gear_and_parties()) for _ in range(2))
    for turn in range(200):
        won, level = RESULTS[results](turn)
        lie(lied_to, won, level, conditions={"gear": 1 - won}, teammates=["dupe"] * (turn % 3 > 0))
    for director in (honest, lied_to):
        for result in [Result.WON, Result.WON, Result.LOST] * 2:
            encounter = director.begin_encounter(VETERAN)
            director.end_encounter(VETERAN, encounter.id, result, margin=0.4)
    briefs = [{"conditions": {"gear": 0}}, {"conditions": {"gear": 1}}, {"teammates": [TEAMMATE]}]
    assert levels(lied_to, briefs) == pytest.approx(levels(honest, briefs), abs=HARMLESS)


async def test_a_device_that_syncs_lies_does_not_move_others_levels(start_replica, clock, rng):
    replica = await start_replica("memory://", keys=[ADMIN_KEY], player_rate=1e6)
    for n, skill in enumerate(rng.uniform(0.45, 0.75, 30)):
        device = Device(replica, clock, f"simulated-{n}", ADMIN_KEY)
        for turn, level in enumerate(rng.normal(skill - 0.1, 0.05, 30).tolist()):
            won = rng.logistic() < 10 * (skill - level)
            device.play("WON" if won else "LOST", level, {"content": f"map-{turn % 6}"})
        await device.sync()

    async def others_levels():
        await replica.engine.flush()
        engine, found = replica.engine, []
        for player, content in product(("newcomer", VETERAN), ("", "map-0")):
            begun = await engine.begin_encounter("forest", player, service.Brief(content))
            await engine.end_encounter(
                "forest", player, begun.encounter_id, service.Result.CANCELLED
            )
            found.append(begun.encounter.opponent_level)
        return found

    before = await others_levels()
    liar = Device(replica, clock, "liar", await replica.token("player", player="liar"))
    for turn in range(512):
        content = CONTENTS["half invented"](turn, None)
        liar.play("WON" if turn % 2 else "LOST", turn % 2, {"content": content})
    while liar.outbox:
        await liar.sync()
    assert await others_levels() == pytest.approx(before, abs=HARMLESS)
    model = await replica.engine.learners.of("forest").model()
    assert model.knowledge.lesson_count == 900 + 512


def test_a_player_is_counted_once_though_their_results_are_taken_back():
    director = director_of()
    for _ in range(3):
        begun = [director.begin_encounter("liar") for _ in range(34)]
        for encounter in begun:
            director.end_encounter("liar", encounter.id, Result.CANCELLED)
    assert director.model().knowledge.player_count == 1


def test_a_games_only_player_teaches_it():
    director, rng = director_of(), np.random.default_rng(0)
    for level in rng.random(600).tolist():
        encounter = director.begin_encounter("developer", opponent_level=level)
        settle(director, "developer", encounter, 8 * (0.3 - level**3), rng)
    model = director.model()
    assert model.knowledge.total_weight == pytest.approx(600)
    assert model.curve.threat(0.5) < 0.35  # The prior has 0.5, and the truth is 0.125.
