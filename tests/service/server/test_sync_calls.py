"""What Sync makes of bad parts, newer devices and large outboxes."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch.v1.sync_pb2 import SyncRequest
from evenmatch_lab.bench.load.json_channel import JsonChannel
from evenmatch_service.engine.sync.request import MAX_NOTICES, Notices
from evenmatch_service.evolution.waves.spending import in_steps
from evenmatch_service.server import ports
from evenmatch_service.server.access.admission import Admission
from evenmatch_service.server.access.time_limits import TimeLimits
from evenmatch_service.server.http import sync_codec
from tests.support.devices import GENES, Device
from tests.support.games import FOREST_TEXT, aiming_at
from tests.support.replicas import ADMIN_KEY, path_of

WON = {"opponentLevel": 0.5, "result": "RESULT_WON"}
DIED = {"species": "crow", "genome": {"genes": GENES["crow"]}, "fate": "FATE_DIED"}
BAD_EVENTS = [
    ({"encounter": 5}, "encounter must be a JSON object"),
    ({"encounter": WON | {"assisted": "yes"}}, "encounter.assisted must be true or false"),
    ({"encounter": WON | {"opponentLevel": True}}, "opponentLevel must be a number"),
    ({"encounter": WON | {"opponentLevel": None}}, "opponent_level must be in [0, 1], got nan"),
    ({"encounter": WON | {"opponentLevel": 10**400}}, "got inf"),
    ({"encounter": WON | {"margin": math.nan}}, "margin must be in [0, 1]"),
    ({"encounter": WON | {"result": "RESULT_FLED"}}, "result must be one of"),
    ({"encounter": WON | {"result": 77}}, "result must be one of"),
    ({"encounter": WON | {"brief": {"content": "x" * 300}}}, "content must be at most"),
    ({"encounter": WON | {"brief": {"teammates": ["p"]}}}, "the player who hosts"),
    ({"encounter": WON | {"brief": {"teammates": list("abcdefghijklmnoq")}}}, "limited to 15"),
    ({"agent": DIED | {"species": "crows"}}, 'Did you mean "crow"?'),
    ({"agent": DIED | {"species": "\ud800"}}, "is not in game"),
    ({"agent": DIED | {"fate": "FATE_UNUSED"}}, "fate must be FATE_DIED or FATE_SURVIVED"),
    ({"agent": DIED | {"level": 2}}, "level must be in [0, 1]"),
    ({"agent": DIED | {"stats": {"score": None}}}, "must be a finite number"),
    ({"agent": DIED | {"stats": [1]}}, "agent.stats must be a JSON object"),
    ({"agent": DIED | {"genome": {"genes": {"speed": "NaN"}}}}, "genes must be finite"),
    ({"agent": DIED | {"genome": {}}}, "none of the species' traits"),
    ({"report": {"species": "owl", "outcomes": [{}]}}, "is not in game"),
    ({"purchase": {}}, "no kind that this service knows"),
    *(({"number": n, "encounter": WON}, "its number") for n in (1, -1, 1e300, None, 7e9 + 0.5)),
    ({"number": [], "encounter": WON}, "number must be a number"),
]


@pytest.fixture
async def replica(start_replica):
    return await start_replica("memory://")


@pytest.fixture
def device(replica, clock):
    return Device(replica, clock)


async def test_a_bad_event_gets_a_notice_and_the_rest_count(replica, device):
    for turn, (event, words) in enumerate(BAD_EVENTS, 1):
        device.add(encounter=WON)
        device.add(**event)
        device.add(agent=DIED)
        status, _, answer = await device.send(replica)
        device.outbox.clear()
        assert (status, answer["acknowledged"]) == (200, device.number), event
        assert words in " ".join(answer["notices"].values())
        assert answer["standing"]["encounterCount"] == turn
        assert (await replica.census())["scored_count"] == turn


async def test_a_bad_request_for_a_plan_gets_a_notice(device):
    for fields, words in [
        ({"brief": {"targetWinRate": 7}}, "target_win_rate"),
        ({"brief": []}, "brief must be a JSON object"),
        ({"genomeCounts": {"wolves": 1}}, 'Did you mean "wolf"?'),
        ({"genomeCounts": {"crow": -1}}, "0 to 256"),
        ({"genomeCounts": {"crow": 1e30}}, "0 to 256"),
        ({"ticketHolders": ["x" * 300]}, "holder must be at most"),
        ({"ticketHolders": list(map(str, range(99)))}, "limited to 15"),
    ]:
        device.play("WON")
        answer = await device.sync(**fields)
        assert words in " ".join(answer["notices"].values())
        assert ("levels" in answer, answer["standing"]["encounterCount"]) == (False, device.number)


async def test_what_a_newer_or_older_build_adds_is_left_out(replica, device):
    device.play("WON", brief={"conditions": {"gear": 1}, "mood": 3}, replay=[{}])
    device.score(stats={"scor": 5, "score": 2}, colour="red")
    answer = await device.sync(region="eu")
    assert [each.partition(",")[0] for each in sorted(answer["notices"].values())] == [
        'condition "gear" is not under [director.conditions]',
        'stat "scor" of "crow" is not in the game file',
    ]
    assert answer["standing"]["encounterCount"] == (await replica.census())["scored_count"] == 1
    assert (await replica.post("SignIn", body={"game": "forest", "region": "eu"}))[0] == 400


async def test_notices_and_events_are_bounded(device):
    for number in range(200):
        device.score(stats={f"{number} {'x' * 999}": 1})
    answer = await device.sync(events=device.outbox)
    assert (answer["acknowledged"], len(answer["notices"])) == (128, MAX_NOTICES)
    assert len(json.dumps(answer["notices"])) < 6000


async def test_rules_come_only_when_they_have_changed(replica, device):
    first = await device.sync(otherGenomeCount=2, genomeCounts={"crow": 0})
    assert {name: len(pool["genomes"]) for name, pool in first["pools"].items()} == {"wolf": 2}
    assert {"rules", "pools"}.isdisjoint(await device.sync(otherGenomeCount=2))
    await replica.call("PutGame", text=aiming_at(0.4))
    assert (await device.sync())["rules"]["director"]["targets"] == [0.4]


async def test_a_game_with_no_director_says_nothing_of_encounters(start_replica, clock):
    replica = await start_replica("memory://", games=[FOREST_TEXT.split("[director]")[0]])
    device = Device(replica, clock)
    device.play("WON")
    device.score()
    assert set(await device.sync(brief={"content": "cave"})) == {"acknowledged", "rules"}
    assert (await replica.census())["scored_count"] == 1


async def test_it_is_served_over_grpc(replica):
    events = [{"number": 1, "encounter": WON}]
    answer = await replica.call("Sync", player="p", device="d", events=events, brief={})
    assert (answer["acknowledged"], answer["standing"]["encounter_count"]) == (1, 1)


async def test_a_sign_in_brings_a_plan_for_its_own_player(start_replica):
    replica = await start_replica("memory://", keys=[ADMIN_KEY], origins=["https://a.example"])
    key = (await replica.call("CreatePublicKey"))["public_key"]

    async def sign_in(key, **sync):
        body = {"game": "forest", "sync": {"player": "victim", "new": 1, **sync}}
        status, headers, text = await replica.post("SignIn", key, body, origin="https://a.example")
        assert (status, headers["access-control-allow-origin"]) == (200, "https://a.example")
        return json.loads(text)

    events = [{"number": 1, "encounter": WON}, {"number": 2, "agent": 1}]
    first = await sign_in(key, device="d", events=events, brief={})
    assert {"rules", "levels", "notices"} <= set(first["sync"])
    players = (await replica.call("ListPlayers"))["players"]
    assert [each["player"] for each in players] == [first["player"]]
    again = await sign_in(first["playerKey"], events=events)
    assert (again["player"], "sync" in again) == (first["player"], False), "it names no device"


async def test_a_long_outbox_is_paced_by_the_players_rate(start_replica, clock, monkeypatch):
    monkeypatch.setattr(Admission.__init__, "__defaults__", (clock,))
    replica = await start_replica("memory://", keys=[ADMIN_KEY], player_rate=20)
    device, began = Device(replica, clock, key=await replica.token("player", player="p")), clock.now
    for _ in range(640):
        device.play("WON")
    while device.outbox:
        status, headers, _ = await device.send(replica)
        if status == 429:
            clock.now += float(headers["retry-after"])
        else:
            del device.outbox[:128]
    assert (await replica.call("GetPlayer", player="p"))["summary"][
        "counted_encounter_count"
    ] == 640
    assert 3 <= clock.now - began <= 10


async def test_a_players_connection_is_kept_longer(start_replica, monkeypatch):
    monkeypatch.setattr(ports, "_TIME_LIMITS", TimeLimits(idle_s=0.3))
    replica = await start_replica("memory://", keys=[ADMIN_KEY])
    channels = [JsonChannel(f"http://{replica.http}") for _ in range(2)]
    keys, body = (
        (await replica.token("player", player="p"), ADMIN_KEY),
        '{"game":"forest","player":"p"}',
    )
    for channel, key in zip(channels, keys, strict=True):
        await channel.post(path_of("Sync"), body, key)
    assert await channels[1]._idle[0][0].read() == b"", "the later one has been closed"
    assert b"rules" in await channels[0].post(path_of("Sync"), body, keys[0])
    for channel in channels:
        channel.close()


def _names(descriptor):
    inner = (_names(field.message_type) for field in descriptor.fields if field.message_type)
    return {field.json_name for field in descriptor.fields}.union(*inner)


_KEYS = st.sampled_from(sorted(_names(SyncRequest.DESCRIPTOR)))
_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=5,
)


@given(
    st.dictionaries(_KEYS, _VALUES, min_size=4, max_size=8),
    st.sampled_from(["agent", "encounter", "ending", "report"]),
)
def test_any_json_object_is_read(fields, kind):
    body = fields | {"events": [{kind: fields, "number": 1}, fields, {"number": 3}]}
    sync_codec.parse(Notices(), json.dumps(body).encode(), request := SyncRequest())
    assert [event.number for event in request.events[::2]] == [1, 3]


@given(st.lists(st.floats(1e-9, 1e15) | st.integers(1, 99), min_size=1, max_size=4))
def test_a_price_is_never_below_its_cost(costs):
    step, prices = in_steps(costs)
    assert min(prices) <= 25
    for cost, price in zip(costs, prices, strict=True):
        assert (price - 1) * step <= cost * (1 + 1e-12)
        assert cost <= price * step * (1 + 1e-12)


def test_round_costs_have_exact_prices():
    assert in_steps([0.2, 0.3, 1.5]) == (0.1, [2, 3, 15])
    assert in_steps([26, 27]) == (1.04, [25, 26])
