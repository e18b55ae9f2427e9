"""Two real replicas share a folder and a Redis, while calls are repeated, cut short and killed."""

import asyncio
from collections import Counter

import grpc
import pytest

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch.v1.difficulty_pb2_grpc import DifficultyServiceStub
from evenmatch_client.channel import open_channel
from evenmatch_service.replay.event_folder import load_events
from tests.support.event_files import lines_in
from tests.support.processes import until
from tests.support.proxy import Proxy

PLAYER_COUNT = 8


class Players:
    """Each makes every call on both replicas, and keeps what was answered as recorded."""

    def __init__(self, stubs):
        self._stubs, self.is_over = stubs, False
        self.recorded, self.closed = set(), set()

    async def _on_both(self, method, request, first):
        answers = []
        for stub in (self._stubs[first % 2], self._stubs[1 - first % 2]):
            try:
                answers.append(await getattr(stub, method)(request, timeout=60))
            except grpc.RpcError as error:
                assert error.code() == grpc.StatusCode.UNAVAILABLE  # noqa: PT017
        return answers

    async def play(self, player):
        turn, crow = 0, {"game": "forest", "species": "crow", "population": player}
        while not self.is_over:
            turn += 1
            begin = pb.BeginEncounterRequest(game="forest", player=player, request_id=str(turn))
            begun, *_ = await self._on_both("BeginEncounter", begin, turn)
            spawn = pb.SpawnRequest(**crow, request_id=str(turn))
            (agent,) = (await self._on_both("Spawn", spawn, turn))[0].agents
            report = pb.ReportRequest(
                **crow, outcomes=[{"agent_id": agent.id, "fate": "FATE_DIED"}]
            )
            self._note(
                agent.id, [a.receipts[0] for a in await self._on_both("Report", report, turn)]
            )
            end = pb.EndEncounterRequest(
                game="forest", player=player, encounter_id=begun.encounter_id, result="RESULT_WON"
            )
            self._note(begun.encounter_id, await self._on_both("EndEncounter", end, turn))

    def _note(self, name, answers):
        self.closed.add(name)
        if any(answer.status == pb.STATUS_RECORDED for answer in answers):
            self.recorded.add(name)


async def test_killing_replicas_loses_no_answered_event_and_doubles_none(
    start_server, redis_server, tmp_path
):
    folder = tmp_path / "events"
    first = start_server(redis_server.url, f"--events={folder}")
    second = start_server(redis_server.url, env={"EVENMATCH_EVENTS": str(folder)})
    async with (
        open_channel(grpc.aio, first.grpc, None) as one,
        open_channel(grpc.aio, second.grpc, None) as other,
        asyncio.TaskGroup() as tasks,
    ):
        players = Players([DifficultyServiceStub(one), DifficultyServiceStub(other)])
        for number in range(PLAYER_COUNT):
            tasks.create_task(players.play(f"p{number}"))
        await until(lambda: len(players.closed) > 150, "play on both")
        first.kill()
        await until(lambda: len(players.closed) > 300, "play on one")
        players.is_over = True
    second.kill()

    files = list(folder.iterdir())
    for file in files:  # Only a last line may be torn.
        file.write_bytes(b"".join(file.read_bytes().rpartition(b"\n")[:2]))
    lines = lines_in(folder)
    closed = Counter(line.get("agent_id") or line.get("encounter_id") for line in lines)
    del closed[None]
    assert len(files) == 2
    assert len({line["id"] for line in lines}) == len(lines)
    assert set(closed.values()) == {1}
    assert players.recorded <= closed.keys() <= players.closed
    assert len(players.closed - players.recorded) <= PLAYER_COUNT  # Those that were in flight.
    assert len(load_events(folder).rows) == len(lines_in(folder, "encounter_ended"))


async def test_a_call_whose_caller_gives_up_during_the_commit_has_its_event(
    start_replica, redis_server, tmp_path
):
    proxy, loop = Proxy(redis_server.port), asyncio.get_running_loop()
    replica = await start_replica(f"redis://127.0.0.1:{proxy.port}", events=tmp_path / "events")
    begun = await replica.call("BeginEncounter", player="quitter")
    ending = {"player": "quitter", "encounter_id": begun["encounter_id"], "result": "RESULT_WON"}

    def give_up_at_the_commit(request):
        if b"EVAL" in request and b"quitter" in request:
            loop.call_soon_threadsafe(call.cancel)
            proxy.delay_s = lambda _: 0.2
        return False

    proxy.loses_reply_to = give_up_at_the_commit
    call = asyncio.create_task(replica.call("EndEncounter", **ending))
    with pytest.raises(asyncio.CancelledError):
        await call
    assert (await replica.call("EndEncounter", **ending))["status"] == "STATUS_ALREADY_CLOSED"
    proxy.mend()
    await replica.engine.stop()
    proxy.close()
    assert len(lines_in(tmp_path / "events", "encounter_ended")) == 1
