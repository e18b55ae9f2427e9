"""Both clients, against a real server, some of the time through a relay that loses replies."""

import asyncio
import inspect
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch_client import AsyncClient, Client, EvenmatchError, Fate, Outcome, Result, Status
from tests.support.processes import free_port


class Relay(grpc.GenericRpcHandler):
    """Passes calls on to the server, then loses the reply of each call in `faults`."""

    def __init__(self, channel):
        self.channel, self.faults, self.requests = channel, [], []

    def service(self, details):
        def relay(request, context):
            self.requests.append(request)
            reply = self.channel.unary_unary(details.method)(request)
            fault = self.faults.pop(0) if self.faults else None
            if fault == "hang":
                given_up = threading.Event()
                if context.add_callback(given_up.set):
                    given_up.wait()
            elif fault == "refuse":
                context.set_trailing_metadata([("evenmatch-reason", "STORE_UNAVAILABLE")])
                context.abort(grpc.StatusCode.UNAVAILABLE, "the store is unavailable")
            elif fault:
                context.abort(fault, "the reply was lost")
            return reply

        return grpc.unary_unary_rpc_method_handler(relay)


@pytest.fixture
def relay(server):
    with grpc.insecure_channel(server.grpc) as channel:
        handler = Relay(channel)
        listener = grpc.server(ThreadPoolExecutor(4), [handler])
        handler.address = f"127.0.0.1:{listener.add_insecure_port('127.0.0.1:0')}"
        listener.start()
        yield handler
        listener.stop(None).wait()


@pytest.fixture(params=[Client, AsyncClient])
async def connect(request):
    """Either client, with every method made awaitable."""
    opened = []

    def connect(address, timeout_s=60):
        client = request.param("forest", address, timeout_s=timeout_s)

        def call(method, *arguments, **options):
            bound = getattr(client, method)
            if inspect.iscoroutinefunction(bound):
                return bound(*arguments, **options)
            return asyncio.to_thread(bound, *arguments, **options)

        opened.append(call)
        return call

    yield connect
    for call in opened:
        await call("close")


async def test_spawn_report_and_look(connect, server, player):
    call = connect(server.grpc)
    wolf, _ = await call("spawn", "wolf", player, count=2, level=0)
    assert 20 <= wolf.traits["health"] <= 100
    assert wolf.choices["element"] in ("fire", "ice", "shock")
    outcomes = [Outcome(wolf.id, Fate.ALIVE, {"score": n}, sequence=n) for n in (2, 1)]
    outcomes.append(Outcome(wolf.id, Fate.DIED, {"player_kills": 2}))
    receipts = await call("report", "wolf", player, outcomes)
    assert [(r.status, r.fitness) for r in receipts] == [(Status.RECORDED, n) for n in (2, 2, 100)]
    population = await call("get_population", "wolf", player)
    assert (population.open_count, population.scored_count) == (1, 1)
    assert population.families[0].name == wolf.family


@pytest.mark.parametrize("fault", [grpc.StatusCode.UNAVAILABLE, "hang"])
async def test_a_lost_reply_is_retried_and_takes_effect_once(connect, relay, player, fault):
    call = connect(relay.address, timeout_s=4)
    relay.faults = [fault, None, fault]
    wolves = await call("spawn", "wolf", player, count=3)
    await call("report", "wolf", player, [Outcome(wolves[0].id, Fate.DIED)])
    population = await call("get_population", "wolf", player)
    assert (population.open_count, population.scored_count) == (2, 1)
    assert relay.requests[0] == relay.requests[1]
    assert relay.requests[2] == relay.requests[3]


async def test_an_encounter_with_lost_replies_begins_and_ends_once(connect, relay, player):
    call = connect(relay.address)
    relay.faults = [grpc.StatusCode.UNAVAILABLE, None, grpc.StatusCode.UNAVAILABLE]
    encounter = await call("begin_encounter", player, content="den", opponent_level=1)
    assert encounter.id.startswith("0-")
    assert (encounter.knobs, encounter.species_levels["wolf"]) == ({"wolf_count": 12}, 1)
    receipt = await call("end_encounter", player, encounter.id, Result.LOST, margin=0.5)
    assert receipt.status is Status.ALREADY_CLOSED
    with pytest.raises(TypeError, match=r"Result\.WON"):
        await call("end_encounter", player, encounter.id, False)


async def test_a_lasting_failure_is_not_retried(connect, relay, player):
    relay.faults = [grpc.StatusCode.INTERNAL]
    with pytest.raises(EvenmatchError):
        await connect(relay.address)("spawn", "wolf", player)
    assert len(relay.requests) == 1


async def test_a_time_out_does_not_hide_what_the_service_said(connect, relay, player):
    relay.faults = ["refuse", "hang", "hang", "hang"]
    with pytest.raises(EvenmatchError, match="STORE_UNAVAILABLE"):
        await connect(relay.address, timeout_s=2)("get_population", "wolf", player)


async def test_a_stat_of_none_is_not_scored_as_zero(connect, server, player):
    call = connect(server.grpc)
    (wolf,) = await call("spawn", "wolf", player)
    (receipt,) = await call(
        "report", "wolf", player, [Outcome(wolf.id, Fate.DIED, {"score": None})]
    )
    assert receipt.status is Status.INVALID


async def test_calls_to_this_machine_skip_the_proxy(connect, server, player, monkeypatch):
    monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_grpc_proxy", "nothing.invalid")
    assert await connect(server.grpc, timeout_s=10)("spawn", "wolf", player)


async def test_a_refusal_has_its_code_reason_and_message(connect, server, player):
    with pytest.raises(EvenmatchError, match='Did you mean "wolf"') as caught:
        await connect(server.grpc)("spawn", "wolfe", player)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.reason) == (grpc.StatusCode.NOT_FOUND, "SPECIES_NOT_FOUND")


async def test_with_no_service_a_call_ends_at_its_deadline(connect):
    with pytest.raises(EvenmatchError, match=r"within 0\.3 s\. Is the service running"):
        await connect(f"127.0.0.1:{free_port()}")("spawn", "wolf", "p", timeout_s=0.3)


async def test_a_count_of_zero_is_not_turned_into_one(connect, server):
    with pytest.raises(ValueError, match="count"):
        await connect(server.grpc)("spawn", "wolf", "p", count=0)


def test_enums_are_numbered_as_in_the_protocol_and_tolerate_newer_values():
    assert all(pb.Fate.Value(f"FATE_{fate.name}") == fate for fate in Fate)
    assert all(pb.Result.Value(f"RESULT_{result.name}") == result for result in Result)
    assert {f"STATUS_{status.name}": status for status in Status} == dict(pb.Status.items())
    assert Status(99) is Status.UNSPECIFIED
