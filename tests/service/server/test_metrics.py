import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from evenmatch_client import Client, Fate, Outcome, Result
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.events import AgentsSpawned
from evenmatch_service.evolution.waves.presence import Presence
from evenmatch_service.game.definition import Game
from evenmatch_service.local import LocalClient
from evenmatch_service.server.metrics.page import Metrics
from tests.support.games import plain_species, species_of

NUMBER = {"range": [0, 1]}


class EditedGame:
    """The metrics of a game whose species can be replaced."""

    def __init__(self, species):
        self.engine = Engine()
        self.games, self.metrics = self.engine.games, Metrics(self.engine)
        self.edit(wolf=species)

    def edit(self, **species):
        self.games.serve(Game(name="g", species=species))

    def spawn(self, species, *genomes, odds=None):
        genomes = np.array(genomes, np.float32)
        event = AgentsSpawned(
            "g", "wolf", "p", 0, species.layout, genomes, True, 0, odds, species, Presence()
        )
        self.engine.events.publish(event)

    def values(self, name, label="game"):
        families = text_string_to_metric_families(self.metrics.page().decode())
        samples = (sample for family in families for sample in family.samples)
        return {s.labels[label]: s.value for s in samples if s.name == f"evenmatch_{name}"}


def test_metrics_count_what_happened_once(start_server):
    server, wolf = start_server(None), {"game": "forest", "species": "wolf"}
    with Client("forest", server.grpc, timeout_s=60) as client:
        agents = client.spawn("wolf", "p", count=5, request_id="r")
        client.spawn("wolf", "p", count=5, request_id="r")
        outcomes = [
            Outcome(a.id, fate, {"score": 7}) for a, fate in zip(agents, Fate, strict=False)
        ]
        client.report("wolf", "p", [*outcomes, outcomes[1]])
        for _ in range(4):
            client.spawn("wolf", "p", count=256)
    server.post("Spawn", wolf)

    assert server.metric("evenmatch_spawns_total", **wolf) == 1029
    assert server.metric("evenmatch_expired_agents_total", **wolf) == 2
    for fate in ("alive", "died", "survived", "unused"):
        assert server.metric("evenmatch_outcomes_total", fate=fate, **wolf) == 1
    assert server.metric("evenmatch_ignored_outcomes_total", status="already_closed") == 1
    assert server.metric("evenmatch_fitness_count", **wolf) == 2
    assert server.metric("evenmatch_fitness_sum", **wolf) == 14
    assert server.metric("evenmatch_calls_total", method="Spawn", code="ok", **wolf) == 6
    assert server.metric("evenmatch_calls_total", transport="http", code="invalid_argument") == 1
    assert server.metric("evenmatch_call_duration_seconds_count", **wolf) == 8
    assert all(sample.name.startswith("evenmatch_") for sample in server.samples())


def test_director_metrics_give_the_win_rate_calibration_levels_and_saturation(start_server):
    server, chances = start_server(None), []
    with Client("forest", server.grpc, timeout_s=60) as client:
        for result, assisted in [*((result, False) for result in Result), (Result.WON, True)]:
            encounter = client.begin_encounter("p", target_win_rate=0.6, request_id="r")
            client.begin_encounter("p", target_win_rate=0.6, request_id="r")
            for _ in range(2):
                score = 0.5 if result is Result.SCORED else None
                client.end_encounter("p", encounter.id, result, assisted=assisted, score=score)
            chances += [encounter.win_chance] * (result is not Result.CANCELLED)
        client.begin_encounter("p", min_opponent_level=1)

    for result in ("won", "lost", "quit", "cancelled", "scored", "assisted"):
        assert server.metric("evenmatch_results_total", game="forest", result=result) == 1
    assert server.metric("evenmatch_ignored_results_total", status="already_closed") == 6
    assert server.metric("evenmatch_counted_encounters_total", chance="0.6") == 5
    assert server.metric("evenmatch_wins_total", chance="0.6") == 1.5
    assert server.metric("evenmatch_predicted_wins_total") == pytest.approx(sum(chances))
    assert server.metric("evenmatch_target_wins_total") == pytest.approx(3.0)
    assert server.metric("evenmatch_encounters_total", saturated="no") == 6
    assert server.metric("evenmatch_encounters_total", saturated="too_hard") == 1
    assert server.metric("evenmatch_level_bucket", axis="opponent", le="0.9") == 6


def test_callers_cannot_add_series(server):
    def series_after(name):
        for field in ("game", "species", "population"):
            server.post(
                "Spawn", {"game": "forest", "species": "wolf", "population": "p", field: name}
            )
        return {(sample.name, *sample.labels.items()) for sample in server.samples()}

    assert series_after("first-stranger") == series_after("second-stranger")


def test_players_families_and_contents_add_no_series(start_server):
    server, families = start_server(None), set()

    def series_after(players):
        with Client("forest", server.grpc, timeout_s=60) as client:
            for player in players:
                encounter = client.begin_encounter(player, content=f"map-of-{player}")
                client.end_encounter(player, encounter.id, Result.WON)
                (agent,) = client.spawn("wolf", player)
                client.report("wolf", player, [Outcome(agent.id, Fate.DIED)])
                client.spawn("crow", player, count=32)
                families.add(agent.family)
        return {(sample.name, *sample.labels.items()) for sample in server.samples()}

    assert series_after(["first"]) == series_after([f"player-{n}" for n in range(40)])
    assert len(families) > 5


def test_what_alerts_count_is_there_at_zero_before_any_call(start_server):
    zeros = {(s.name, *s.labels.values()) for s in start_server(None).samples() if s.value == 0}
    assert zeros >= {
        ("evenmatch_failed_calls_total", "data_loss"),
        ("evenmatch_ignored_outcomes_total", "forest", "wolf", "invalid"),
        ("evenmatch_outcomes_total", "died", "forest", "wolf"),
        ("evenmatch_dominated_wheels_total", "forest", "crow"),
        ("evenmatch_encounters_total", "forest", "too_easy"),
        ("evenmatch_wins_total", "0.7", "forest"),
    }


def test_traits_are_counted_by_name_across_an_edit():
    before = species_of({"a": NUMBER, "b": NUMBER, "kind": {"choices": ["x", "y"]}})
    after = species_of({"b": NUMBER, "c": NUMBER, "kind": {"choices": ["y", "z"]}})
    game = EditedGame(before)
    game.spawn(before, [0.25, 0.5, 0], [0.25, 1, 1])
    assert game.values("trait_position_sum", "trait") == {"a": 0.5, "b": 1.5}
    assert game.values("options_total", "option") == {"x": 1, "y": 1}

    game.edit(wolf=after)
    game.spawn(after, [0.25, 0.75, 0])
    assert game.values("trait_position_sum", "trait") == {"b": 1.75, "c": 0.75}
    assert game.values("trait_position_count", "trait") == {"b": 3, "c": 1}
    assert game.values("options_total", "option") == {"y": 2, "z": 0}


def test_a_spawn_that_an_edit_overtook_is_not_credited_to_other_traits():
    before = species_of({"a": NUMBER, "kind": {"choices": ["x", "y"]}})
    game = EditedGame(plain_species(2))
    game.spawn(before, [1, 1])
    assert game.values("trait_position_sum", "trait") == {"trait_0": 0, "trait_1": 0}
    game.edit(crow=plain_species(1))
    game.spawn(before, [1, 1], odds=np.ones(1))
    assert game.values("trait_position_count", "species") == {"crow": 0}


@pytest.mark.parametrize(
    ("trait_count", "odds", "effective", "dominated"),
    [
        (3, [0.25] * 4, 4, 0),
        (3, [0.8, 0.2], 1 / 0.68, 1),
        (1, [0.8, 0.2], 1 / 0.68, 0),
        (1, [1.0], 1, 1),
    ],
)
def test_each_wheel_is_measured_on_its_own(trait_count, odds, effective, dominated):
    species = plain_species(trait_count)
    game = EditedGame(species)
    for wheel in (odds, odds[::-1]):
        game.spawn(species, [0] * trait_count, odds=np.array(wheel))
    assert game.values("effective_families_sum") == {"g": pytest.approx(2 * effective)}
    assert game.values("dominated_wheels_total") == {"g": 2 * dominated}
    assert game.values("possible_families") == {"g": 2**trait_count}


def test_the_switch_to_defaults_shows():
    game = EditedGame(plain_species(1))
    assert game.values("uses_defaults") == {"g": 0}
    game.games.serve(game.games.find("g"), use_defaults=True)
    assert game.values("uses_defaults") == {"g": 1}


def test_calls_shed_at_the_door_count_as_failed_and_not_as_fast():
    game = EditedGame(plain_species(1))
    game.metrics.called("g", "wolf", "Spawn", "grpc", "ok", 0.5)
    game.metrics.called("", "", "Spawn", "grpc", "resource_exhausted", 0.0)
    assert game.values("failed_calls_total", "code")["resource_exhausted"] == 1
    assert game.values("call_duration_seconds_count") == {"g": 1}


def test_a_party_counts_once_whether_it_scores_or_is_presumed_lost(start_server):
    server = start_server(None)
    with Client("forest", server.grpc, timeout_s=60) as client:
        encounter = client.begin_encounter("p", teammates=["q", "r"], target_win_rate=0.6)
        for _ in range(2):
            client.end_encounter("p", encounter.id, Result.SCORED, score=0.25)
    for name in ("encounters_total", "results_total", "counted_encounters_total"):
        assert server.metric(f"evenmatch_{name}") == 1
    assert server.metric("evenmatch_results_total", result="scored") == 1
    assert server.metric("evenmatch_party_size_sum") == 3
    assert server.metric("evenmatch_wins_total") == 0.25
    assert server.metric("evenmatch_target_wins_total") == pytest.approx(0.6)
    assert server.metric("evenmatch_predicted_wins_total") == pytest.approx(encounter.win_chance)

    assert server.metric("evenmatch_presumed_losses_total") == 0
    with Client("forest", server.grpc, timeout_s=60) as client:
        client.begin_encounter("p", teammates=["q", "r"])
        for _ in range(2):
            client.end_encounter(
                "p", client.begin_encounter("p", teammates=["q", "r"]).id, Result.WON
            )
    assert server.metric("evenmatch_presumed_losses_total") == 1


def test_a_conditions_worth_is_shown_while_the_game_has_it():
    game = Game(name="g", director={"conditions": {"gear": {"range": [0, 1]}}})
    with LocalClient(game, 0) as client:
        metrics = Metrics(client.engine)

        def shown():
            families = text_string_to_metric_families(metrics.page().decode())
            (family,) = (each for each in families if each.name == "evenmatch_worth_level")
            return {(s.labels["kind"], s.labels["name"]): s.value for s in family.samples}

        for gear in [0, 1] * 10:
            encounter = client.begin_encounter("p", conditions={"gear": gear})
            client.end_encounter("p", encounter.id, Result.WON if gear else Result.LOST)
        assert shown().keys() == {("condition", "gear")}
        assert shown()["condition", "gear"] > 0.1
        client.engine.games.serve(Game(name="g", director={}))
        assert shown() == {}
