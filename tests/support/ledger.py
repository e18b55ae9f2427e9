"""Simulated players who keep a ledger of the calls that were answered, to check the store by."""

import asyncio
import itertools
import uuid
from collections import Counter
from contextlib import asynccontextmanager

import grpc

from evenmatch_client import AsyncClient, EvenmatchError, Fate, Outcome, Result, Status
from evenmatch_service.records import registry
from evenmatch_service.store.contract import Key
from evenmatch_service.store.urls import open_store
from tests.support.processes import until

GAME, SPECIES = "forest", "crow"
_PASSING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.ABORTED,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
)


class Ledger:
    """Each lap spawns two agents, begins an encounter, and closes all three."""

    def __init__(self, addresses, player_count):
        self.players = [uuid.uuid4().hex for _ in range(player_count)]
        self.laps = Counter()
        """By player and the replica that they prefer."""
        self.answers = Counter()
        """By the replica that gave them."""
        self.repeats = Counter()
        """Closings, by call, that were committed although their first answer never came."""
        self._clients = [AsyncClient(GAME, address, timeout_s=2) for address in addresses]
        self._ids, self._lanes, self._is_over = [], [], False

    async def until(self, condition, what):
        def check():
            for lane in self._lanes:
                if lane.done():
                    lane.result()
            return condition()

        await until(check, what)

    async def progress(self, lap_count=3):
        """Waits until every player has done more laps, by way of each replica."""
        goal = {seat: count + lap_count for seat, count in self.laps.items()}
        await self.until(lambda: all(self.laps[s] >= goal[s] for s in goal), "more play")

    @asynccontextmanager
    async def playing(self, store_url, lanes_per_seat):
        """Plays while the block runs, and then holds the store to the ledger."""
        for seat in itertools.product(self.players, range(len(self._clients))):
            self.laps[seat] = 0
            self._lanes += [asyncio.create_task(self._play(*seat)) for _ in range(lanes_per_seat)]
        try:
            await self.progress()
            yield self
            await self.progress()
            self._is_over = True
            await asyncio.wait_for(asyncio.gather(*self._lanes), 120)
            await self._audit(store_url)
        finally:
            for lane in self._lanes:
                lane.cancel()
            await asyncio.gather(*(client.close() for client in self._clients))

    async def _play(self, player, replica):
        while not self._is_over:
            request_id = uuid.uuid4().hex
            agents = await self._call(
                replica, "spawn", SPECIES, player, count=2, request_id=request_id
            )
            encounter = await self._call(replica, "begin_encounter", player, request_id=request_id)
            deaths = [Outcome(agent.id, Fate.DIED, {"score": 1}) for agent in agents]
            first, second = await self._call(replica, "report", SPECIES, player, deaths)
            ended = await self._call(replica, "end_encounter", player, encounter.id, Result.WON)
            assert first.status == second.status
            for call, receipt in (("report", first), ("end_encounter", ended)):
                assert receipt.status in (Status.RECORDED, Status.ALREADY_CLOSED)
                self.repeats[call] += receipt.status is Status.ALREADY_CLOSED
            self._ids += [(player, issued.id) for issued in (*agents, encounter)]
            self.laps[player, replica] += 1

    async def _call(self, replica, method, *arguments, **options):
        """Sends the same call until it is answered, turning to the next replica as a game would."""
        while True:
            try:
                answer = await getattr(self._clients[replica], method)(*arguments, **options)
            except EvenmatchError as error:
                if error.code not in _PASSING:
                    raise
                replica = (replica + 1) % len(self._clients)
            else:
                self.answers[replica] += 1
                return answer

    async def _audit(self, store_url):
        assert len(set(self._ids)) == len(self._ids)
        store = open_store(store_url)
        snapshots = await store.load([Key(GAME, player, "player", "") for player in self.players])
        await store.close()
        for player, snapshot in zip(self.players, snapshots, strict=True):
            laps = sum(count for (name, _), count in self.laps.items() if name == player)
            population = await self._call(0, "get_population", SPECIES, player)
            assert (population.open_count, population.scored_count) == (0, 2 * laps)
            standing = registry.PLAYER.decode(snapshot.data)
            assert (standing.begin_count, standing.skill.encounter_count) == (laps, laps)
            assert standing.encounters == []
