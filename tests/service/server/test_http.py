import codecs
import json
import socket

import pytest

from evenmatch_service.engine.limits import MAX_MESSAGE_BYTES
from tests.support.games import FOREST_TEXT

SPAWN = "/evenmatch.v1.DifficultyService/Spawn"
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def names(player):
    return {"game": "forest", "species": "wolf", "population": player}


def test_answers_print_default_values(server, names):
    empty = {"families": [], "openCount": 0, "scoredCount": 0, "growthRate": 0}
    assert server.post("GetPopulation", names) == (200, empty)


def test_json_as_engines_write_it_is_accepted(server, names):
    body = codecs.BOM_UTF8 + json.dumps(names | {"request_id": "r", "count": 2.0}).encode()
    headers = {"Content-Type": "Application/JSON; charset=utf-8"}
    status, _, answer = server.request("POST", SPAWN, iter([body[:9], body[9:]]), headers)
    assert (status, len(json.loads(answer)["agents"])) == (200, 2)


@pytest.mark.parametrize("number", ["null", "NaN", '"NaN"', "-Infinity", "1e999", "9" * 400])
def test_a_stat_that_is_no_number_spoils_only_its_own_outcome(server, names, number):
    outcomes = [
        {"agentId": agent["id"], "fate": "FATE_DIED", "stats": [{"name": "score", "value": value}]}
        for agent, value in zip(
            server.post("Spawn", names | {"count": 2})[1]["agents"], ["HERE", 1], strict=True
        )
    ]
    body = json.dumps(names | {"outcomes": outcomes}).replace('"HERE"', number)
    statuses = [receipt["status"] for receipt in server.post("Report", body)[1]["receipts"]]
    assert statuses == ["STATUS_INVALID", "STATUS_RECORDED"]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ('{"populationID": "a"}', '"populationID". Did you mean "population"?'),
        ('{"outcomes": [{"agent": "a"}]}', '"agent"'),
        ('{"outcomes": [{"fate": true}]}', "outcomes[0].fate must be the name"),
        ('{"outcomes": [{"fate": 2.7}]}', "outcomes[0].fate"),
        ('{"outcomes": [{"stats": [{"value": true}]}]}', "stats[0].value must be a number"),
        ('{"outcomes": [{"stats": {"kills": 1}}]}', "stats must be a JSON array"),
        ('{"outcomes": [{"agent_id": "a", "agentId": "b"}]}', "given twice"),
        ('{"outcomes": [""]}', "outcomes[0] must be a JSON object"),
        ('{"outcomes": [null]}', "outcomes"),
        ('{"outcomes": [7]}', "outcomes"),
        ('{"outcomes": [{"fate": []}]}', "fate"),
        ('{"outcomes": [{"sequence": 1e99}]}', "sequence"),
        ('{"population": 7}', "population"),
        ('{"population": "\\ud800"}', "population"),
        ('{"\\ud800": 1}', "no field named"),
        ('{"game": "a", "game": "b"}', '"game" is given twice'),
        ('{"' + "x" * 99_999 + '": 1}', "xxx"),
        ('{"game": 0,5}', "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        ("", "not valid JSON"),
        ("[]", "JSON object"),
        ("[" * 99_999, "nested too deeply"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_malformed_json_is_refused_with_its_cause(server, body, says):
    status, answer = server.post("Report", body)
    assert (status, answer["code"]) == (400, "invalid_argument")
    assert answer["details"][0]["debug"]["reason"] == "MALFORMED_REQUEST"
    assert says in answer["message"]
    assert len(answer["message"]) < 500


@pytest.mark.parametrize(
    ("verb", "path", "headers", "status", "reason"),
    [
        ("GET", SPAWN, JSON, 405, "WRONG_HTTP_METHOD"),
        ("POST", "/metrics", JSON, 405, "WRONG_HTTP_METHOD"),
        ("POST", SPAWN.lower(), JSON, 404, "METHOD_NOT_FOUND"),
        ("POST", SPAWN, {"Content-Type": "text/plain"}, 415, "WRONG_CONTENT_TYPE"),
        ("POST", SPAWN, JSON | {"Origin": "https://example.com"}, 403, "FOREIGN_REQUEST"),
        ("POST", SPAWN, JSON | {"Host": "localhost.example.com"}, 403, "FOREIGN_REQUEST"),
        ("POST", SPAWN, JSON | {"Content-Length": "9999999999"}, 413, "MESSAGE_TOO_LARGE"),
    ],
)
def test_what_is_not_a_call_is_refused(server, names, verb, path, headers, status, reason):
    found, answer_headers, _ = server.request(verb, path, json.dumps(names), headers)
    assert (found, answer_headers["evenmatch-reason"]) == (status, reason)
    assert server.post("GetPopulation", names)[1]["openCount"] == 0


def test_an_unknown_fate_spoils_only_its_own_outcome(server, names):
    agent_id = server.post("Spawn", names)[1]["agents"][0]["id"]
    outcomes = [{"agentId": agent_id, "fate": fate} for fate in ("DIED", 2**40, "FATE_DIED")]
    *refused, recorded = server.post("Report", names | {"outcomes": outcomes})[1]["receipts"]
    assert all("FATE_DIED" in receipt["message"] for receipt in refused)
    assert recorded["status"] == "STATUS_RECORDED"


def test_a_chunked_body_meets_the_same_limit(server):
    assert server.request("POST", SPAWN, iter([b" " * MAX_MESSAGE_BYTES, b"{}"]), JSON)[0] == 413


def test_a_game_without_a_director_says_how_to_get_one(start_server, tmp_path):
    (tmp_path / "game.toml").write_text(FOREST_TEXT.split("[director]")[0])
    server = start_server(None, games=["game.toml"])
    status, answer = server.post("BeginEncounter", {"game": "forest", "player": "p"})
    assert (status, answer["code"]) == (400, "failed_precondition")
    assert "[director]" in answer["message"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (f"Content-Length: {'0' * 5000}2", b" 200 "),
        ("Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked", b" 400 "),
    ],
    ids=["leading zeros", "a repeated header"],
)
def test_odd_framing_gets_an_answer(server, headers, status):
    host, port = server.http.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        connection.sendall(
            f"POST /evenmatch.v1.AdminService/ListGames HTTP/1.1\r\nHost: localhost\r\n"
            f"Content-Type: application/json\r\n{headers}\r\n\r\n{{}}".encode()
        )
        assert status in connection.recv(100)


def test_an_answer_says_how_long_its_connection_is_kept(server):
    host, port = server.http.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert b"connection: keep-alive\r\nkeep-alive: timeout=75\r\n" in connection.recv(1000)
