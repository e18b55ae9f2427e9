import pytest

from evenmatch_client import Client, Fate, Outcome, Result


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
                client.end_encounter("p", encounter.id, result, assisted=assisted)
            chances += [encounter.win_chance] * (result is not Result.CANCELLED)
        client.begin_encounter("p", min_opponent_level=1)

    for result in ("won", "lost", "quit", "cancelled", "assisted"):
        assert server.metric("evenmatch_results_total", game="forest", result=result) == 1
    assert server.metric("evenmatch_ignored_results_total", status="already_closed") == 5
    assert server.metric("evenmatch_counted_encounters_total", chance="0.6") == 4
    assert server.metric("evenmatch_wins_total", chance="0.6") == 1
    assert server.metric("evenmatch_predicted_wins_total") == pytest.approx(sum(chances))
    assert server.metric("evenmatch_target_wins_total") == pytest.approx(2.4)
    assert server.metric("evenmatch_encounters_total", saturated="no") == 5
    assert server.metric("evenmatch_encounters_total", saturated="too_hard") == 1
    assert server.metric("evenmatch_level_bucket", axis="opponent", le="0.9") == 5


def test_callers_cannot_add_series(server):
    def series_after(name):
        for field in ("game", "species", "population"):
            server.post(
                "Spawn", {"game": "forest", "species": "wolf", "population": "p", field: name}
            )
        return {(sample.name, *sample.labels.items()) for sample in server.samples()}

    assert series_after("first-stranger") == series_after("second-stranger")
