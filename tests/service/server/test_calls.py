"""What both transports must answer alike."""

import base64
import json

import grpc
import pytest
from google.protobuf import json_format
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch.v1.difficulty_pb2_grpc import DifficultyServiceStub
from evenmatch_service import ids
from evenmatch_service.director.encounter import Result
from evenmatch_service.engine.limits import MAX_ID_BYTES, MAX_MESSAGE_BYTES
from evenmatch_service.errors import Reason
from evenmatch_service.evolution.outcomes import Fate
from evenmatch_service.server.statuses import grpc_code, http_status
from tests.support.games import AWKWARD_IDS


class RefusedError(Exception):
    """Its arguments are the code, the reason and the message."""


def over_http(server, method, fields):
    status, answer = server.post(method, fields)
    if status == 200:
        return answer
    info = ErrorInfo.FromString(base64.b64decode(answer["details"][0]["value"] + "=="))
    raise RefusedError(answer["code"], info.reason, answer["message"])


def over_grpc(server, method, fields):
    request = json_format.ParseDict(fields, getattr(pb, f"{method}Request")())
    with grpc.insecure_channel(server.grpc) as channel:
        try:
            response = getattr(DifficultyServiceStub(channel), method)(request, timeout=60)
        except grpc.RpcError as error:
            info, trailers = ErrorInfo(), dict(error.trailing_metadata())
            if "grpc-status-details-bin" in trailers:
                Status.FromString(trailers["grpc-status-details-bin"]).details[0].Unpack(info)
            raise RefusedError(error.code().name.lower(), info.reason, error.details()) from None
    return json_format.MessageToDict(response, always_print_fields_with_no_presence=True)


@pytest.fixture(params=[over_grpc, over_http])
def call(request, server, player):
    names = {"game": "forest", "species": "wolf", "population": player}

    def call(method, **fields):
        usual = {"game": "forest", "player": player} if "Encounter" in method else names
        return request.param(server, method, usual | fields)

    return call


def death(agent, **stats):
    stats = [{"name": name, "value": value} for name, value in stats.items()]
    return {"agentId": agent["id"], "fate": "FATE_DIED", "stats": stats}


def test_spawn_report_and_look(call):
    (agent,) = call("Spawn")["agents"]
    assert [trait["name"] for trait in agent["traits"]] == ["health", "attack", "caution_m"]
    assert agent["choices"][0]["choice"] in ("fire", "ice", "shock")

    (receipt,) = call("Report", outcomes=[death(agent, player_kills=1, damage_dealt=20)])[
        "receipts"
    ]
    assert receipt == {
        "agentId": agent["id"],
        "status": "STATUS_RECORDED",
        "message": "",
        "fitness": 52,
        "unknownStat": "",
    }

    population = call("GetPopulation")
    assert (population["openCount"], population["scoredCount"]) == (0, 1)
    (family,) = (f for f in population["families"] if f["name"] == agent["family"])
    assert family["meanFitness"] == 52
    assert family["representative"] == agent | {"id": ""}


def test_begin_and_end_an_encounter(call):
    begun = call("BeginEncounter", opponentLevel=0, content="den")
    assert begun == {
        "encounterId": begun["encounterId"],
        "opponentLevel": 0,
        "allyLevel": 0,
        "winChance": begun["winChance"],
        "knobs": [{"name": "wolf_count", "value": 3}],
        "saturated": False,
        "arm": "",
        "speciesLevels": [{"name": "wolf", "value": 0}, {"name": "crow", "value": 0}],
    }
    assert begun["winChance"] > 0.75

    def end(**fields):
        return call("EndEncounter", encounterId=begun["encounterId"], **fields)

    assert "result" in end()["message"]
    assert end(result="RESULT_WON", margin=2)["status"] == "STATUS_INVALID"
    assert end(result="RESULT_WON", margin=0) == {"status": "STATUS_RECORDED", "message": ""}
    assert end(result="RESULT_LOST")["status"] == "STATUS_ALREADY_CLOSED"


def test_players_and_contents_are_plain_text(call, player):
    for text in AWKWARD_IDS:
        begun = call("BeginEncounter", player=text + player, content=text)
        assert begun["encounterId"].startswith("0-")
        ending = {"encounterId": begun["encounterId"], "result": "RESULT_CANCELLED"}
        assert call("EndEncounter", player=text + player, **ending)["status"] == "STATUS_RECORDED"


def test_level_zero_is_not_taken_for_unset(call):
    def healths(**level):
        return [a["traits"][0]["value"] for a in call("Spawn", count=200, **level)["agents"]]

    assert 20 <= min(healths(level=0)) < max(healths(level=0)) <= 100 < max(healths()) <= 200


def test_a_bad_outcome_does_not_spoil_the_rest(call):
    a, b = call("Spawn", count=2)["agents"]
    bad = [
        death(a, score="NaN"),
        death(a, damageDealt=1),
        {"agentId": a["id"]},
        death(a) | {"fate": 9},
    ]
    receipts = call("Report", outcomes=[*bad, death(b), death(b), death({"id": "x"})])["receipts"]
    statuses = [receipt["status"].removeprefix("STATUS_") for receipt in receipts]
    assert statuses == [*["INVALID"] * 4, "RECORDED", "ALREADY_CLOSED", "UNKNOWN_ID"]


def test_an_agent_is_unknown_to_other_populations_and_species(call, player):
    (agent,) = call("Spawn")["agents"]
    for elsewhere in ({"population": player + "2"}, {"species": "crow"}):
        call("Spawn", count=2, **elsewhere)
        (receipt,) = call("Report", outcomes=[death(agent)], **elsewhere)["receipts"]
        assert receipt["status"] == "STATUS_UNKNOWN_ID"


def test_ids_are_plain_text(call, player):
    for count, text in enumerate(AWKWARD_IDS, 1):
        call("Spawn", population=text + player, requestId=text, count=count)
    counts = [call("GetPopulation", population=text + player)["openCount"] for text in AWKWARD_IDS]
    assert counts == list(range(1, len(AWKWARD_IDS) + 1))
    receipts = call("Report", outcomes=[death({"id": text}) for text in AWKWARD_IDS])["receipts"]
    assert [receipt["agentId"] for receipt in receipts] == AWKWARD_IDS


def test_calls_at_the_limits_are_answered(call, player):
    name = {"population": player.ljust(MAX_ID_BYTES, "x")}
    agents = [a for _ in range(4) for a in call("Spawn", count=256, **name)["agents"]]
    call("Report", outcomes=[death(agent, score=1) for agent in agents], **name)
    assert call("GetPopulation", **name)["scoredCount"] == 1024


@pytest.mark.parametrize(
    ("method", "fields", "code", "reason", "says"),
    [
        ("Spawn", {"game": ""}, "invalid_argument", "FIELD_REQUIRED", "game"),
        ("Report", {"species": ""}, "invalid_argument", "FIELD_REQUIRED", "species"),
        ("GetPopulation", {"population": ""}, "invalid_argument", "FIELD_REQUIRED", "population"),
        ("Spawn", {"game": "Forrest"}, "not_found", "GAME_NOT_FOUND", 'mean "forest"'),
        ("Spawn", {"species": "狼\n"}, "not_found", "SPECIES_NOT_FOUND", '"wolf", "crow"'),
        ("Spawn", {"count": -1}, "invalid_argument", "FIELD_INVALID", "count"),
        ("Spawn", {"count": 257}, "invalid_argument", "LIMIT_EXCEEDED", "count"),
        ("Spawn", {"level": 1.01}, "invalid_argument", "FIELD_INVALID", "level"),
        ("Spawn", {"level": "NaN"}, "invalid_argument", "FIELD_INVALID", "level"),
        ("Spawn", {"population": "é" * 129}, "invalid_argument", "LIMIT_EXCEEDED", "population"),
        ("Spawn", {"game": "x" * 99_999}, "invalid_argument", "LIMIT_EXCEEDED", "game"),
        ("Spawn", {"requestId": "x" * 257}, "invalid_argument", "LIMIT_EXCEEDED", "request_id"),
        ("Report", {"outcomes": [{}] * 1025}, "invalid_argument", "LIMIT_EXCEEDED", "outcomes"),
        ("BeginEncounter", {"player": ""}, "invalid_argument", "FIELD_REQUIRED", "player"),
        ("BeginEncounter", {"content": "x" * 257}, "invalid_argument", "LIMIT_EXCEEDED", "content"),
        (
            "BeginEncounter",
            {"targetWinRate": 0},
            "invalid_argument",
            "FIELD_INVALID",
            "target_win_rate",
        ),
        (
            "BeginEncounter",
            {"targetWinRate": 1},
            "invalid_argument",
            "FIELD_INVALID",
            "target_win_rate",
        ),
        ("BeginEncounter", {"allyLevel": "NaN"}, "invalid_argument", "FIELD_INVALID", "ally_level"),
        (
            "BeginEncounter",
            {"opponentLevel": -0.1},
            "invalid_argument",
            "FIELD_INVALID",
            "opponent_level",
        ),
        (
            "BeginEncounter",
            {"minOpponentLevel": 0.6, "maxOpponentLevel": 0.5},
            "invalid_argument",
            "FIELD_INVALID",
            "min_opponent_level",
        ),
        ("EndEncounter", {"game": "x"}, "not_found", "GAME_NOT_FOUND", "game"),
    ],
)
def test_bad_input_changes_nothing_and_names_the_field(call, method, fields, code, reason, says):
    with pytest.raises(RefusedError) as caught:
        call(method, **fields)
    assert caught.value.args[:2] == (code, reason)
    assert says in caught.value.args[2]
    assert call("GetPopulation")["families"] == []
    assert call("BeginEncounter")["encounterId"].startswith("0-")


def test_a_message_past_the_size_limit_is_refused(call):
    with pytest.raises(RefusedError) as caught:
        call("Spawn", requestId="x" * MAX_MESSAGE_BYTES)
    assert caught.value.args[0] == "resource_exhausted"


def test_a_repeat_on_the_other_transport_gets_the_first_answer(server, player):
    fields = {"game": "forest", "species": "wolf", "population": player, "requestId": "r"}
    first = over_grpc(server, "Spawn", fields | {"count": 0, "level": 0.1})
    again = over_http(server, "Spawn", fields | {"count": 1, "level": 0.1})
    assert json.dumps(first) == json.dumps(again)


def test_every_reason_has_a_status_on_both_transports():
    assert all(grpc_code(r) != grpc.StatusCode.OK and http_status(r) >= 400 for r in Reason)


@pytest.mark.parametrize("enum", [Fate, Result, ids.Status])
def test_enums_are_numbered_as_in_the_protocol(enum):
    name = enum.__name__
    ours = {f"{name.upper()}_{member.name}": member.value for member in enum}
    assert ours | {f"{name.upper()}_UNSPECIFIED": 0} == dict(getattr(pb, name).items())
