"""A whole replica on real ports, inside the test's event loop, so that its clock can be set."""

import asyncio
import copy
import http.client
import json
from contextlib import asynccontextmanager
from functools import cache

import grpc
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from evenmatch.v1 import (
    access_pb2,
    admin_pb2,
    admin_pb2_grpc,
    difficulty_pb2,
    experiment_pb2,
    insight_pb2,
    sync_pb2,
)
from evenmatch_client.channel import key_metadata, open_channel
from evenmatch_client.errors import reason_of
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.games.sources import define, reader
from evenmatch_service.engine.sign_in import SignInLimits
from evenmatch_service.server.access import keyring as keyrings
from evenmatch_service.server.http.origins import Origins
from evenmatch_service.server.ports import Listening, serving
from evenmatch_service.server.replica import Replica
from tests.support.games import FOREST_TEXT

# It is slow on purpose, and hundreds of replicas start with the same key.
keyrings._stretch = cache(keyrings._stretch)

ADMIN_KEY = "the-admin-key-of-the-tests"
METHODS = {
    method.name: method
    for module in (difficulty_pb2, access_pb2, admin_pb2, experiment_pb2, insight_pb2, sync_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def path_of(method):
    return f"/{METHODS[method].containing_service.full_name}/{method}"


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


class RefusedError(Exception):
    """Reads "REASON: message"."""


class Running:
    def __init__(self, replica, addresses, warnings, key):
        self.engine, self.store = replica.engine, replica.engine.store
        self.replica, self.warnings, self._key = replica, warnings, key
        self.grpc, self.http = addresses.grpc, addresses.http.removeprefix("http://")
        self.channel = open_channel(grpc.aio, self.grpc, None)

    @asynccontextmanager
    async def through(self, address):
        """The same calls, to another replica's gRPC port."""
        other = copy.copy(self)
        async with open_channel(grpc.aio, address, None) as other.channel:
            yield other

    async def call(self, method, key=None, **fields):
        """Over gRPC, as the admin unless given a key. The game is the forest unless given."""
        descriptor = METHODS[method]
        if "game" in descriptor.input_type.fields_by_name:
            fields.setdefault("game", "forest")
        request = ParseDict(fields, GetMessageClass(descriptor.input_type)())
        send = self.channel.unary_unary(path_of(method))
        metadata = key_metadata(self._key if key is None else key)
        try:
            answer = await send(request.SerializeToString(), metadata=metadata, timeout=120)
        except grpc.RpcError as error:
            raise RefusedError(f"{reason_of(error)}: {error.details()}") from None
        return MessageToDict(
            GetMessageClass(descriptor.output_type).FromString(answer),
            always_print_fields_with_no_presence=True,
            preserving_proto_field_name=True,
        )

    async def request(self, verb, path, body=None, **headers):
        """The status, headers and body of an HTTP response."""

        def send():
            connection = http.client.HTTPConnection(self.http, timeout=60)
            try:
                named = {name.replace("_", "-"): value for name, value in headers.items()}
                connection.request(verb, path, body, named)
                response = connection.getresponse()
                return response.status, response.headers, response.read()
            finally:
                connection.close()

        return await asyncio.to_thread(send)

    async def post(self, method, key="", body=None, **headers):
        headers |= {"authorization": f"Bearer {key}"} if key else {}
        text = json.dumps(body or {})
        return await self.request(
            "POST", path_of(method), text, content_type="application/json", **headers
        )

    async def token(self, role, **fields):
        return (await self.call("CreateToken", role=f"ROLE_{role.upper()}", **fields))["token"]

    async def spawn(self, population="p", species="crow", **fields):
        return (await self.call("Spawn", species=species, population=population, **fields))[
            "agents"
        ]

    async def report(self, agents, population="p", species="crow", stat="score", **fields):
        """Their statuses. Each dies with its first trait as its score."""
        outcomes = [
            {
                "agent_id": agent["id"],
                "fate": "FATE_DIED",
                "stats": [{"name": stat, "value": agent["traits"][0]["value"]}],
            }
            for agent in agents
        ]
        name = {"species": species, "population": population}
        answer = await self.call("Report", **name, outcomes=outcomes, **fields)
        return {receipt["status"] for receipt in answer["receipts"]}

    async def evolve(self, population="p", species="crow", wave_count=10):
        for _ in range(wave_count):
            await self.report(await self.spawn(population, species, count=10), population, species)

    async def census(self, population="p", species="crow"):
        return await self.call("GetPopulation", species=species, population=population)

    async def play(self, result, player="p", key=None, **brief):
        """One encounter, whose beginning is returned."""
        begun = await self.call("BeginEncounter", key, player=player, **brief)
        ending = {"encounter_id": begun["encounter_id"], "result": f"RESULT_{result}"}
        ended = await self.call("EndEncounter", key, player=player, **ending)
        assert ended["status"] == "STATUS_RECORDED"
        return begun


@asynccontextmanager
async def running(
    url,
    clock,
    games=(FOREST_TEXT,),
    keys=(),
    origins=(),
    player_rate=1e6,
    sign_ins=(1e6, 1000),
    is_bundled=False,
    drain_delay_s=0,
    pages=None,
    files=None,
    events=None,
):
    definitions = [
        define(text.encode(), "game.toml", reader(files or {}))._replace(is_bundled=is_bundled)
        for text in games
    ]
    engine = Engine(
        *definitions,
        store=url,
        seed=1,
        sign_in_limits=SignInLimits(*sign_ins),
        clock=clock,
        events=events,
    )
    keyring = keyrings.Keyring(keys)
    replica = Replica(engine, keyring, player_rate)
    try:
        warnings = await engine.start()
        where = Listening("127.0.0.1", 0, 0, Origins(origins, keyring.is_open), None, drain_delay_s)
        async with serving(replica, where, pages or {}) as addresses:
            started = Running(replica, addresses, warnings, keys[0] if keys else "")
            async with started.channel:
                yield started
    finally:
        await engine.stop()


def target_of(running):
    return running.engine.games.direction("forest").target_win_rate


async def import_(replica, data, **flags):
    chunks = (data[start : start + 5000] for start in range(0, len(data), 5000))
    requests = [admin_pb2.ImportGameRequest(chunk=chunk, **flags) for chunk in chunks]
    try:
        return await admin_pb2_grpc.AdminServiceStub(replica.channel).ImportGame(requests)
    except grpc.RpcError as error:
        return f"{reason_of(error)}: {error.details()}"


async def export(replica, game="forest"):
    stream = admin_pb2_grpc.AdminServiceStub(replica.channel).ExportGame
    parts = stream(admin_pb2.ExportGameRequest(game=game), metadata=key_metadata(replica._key))
    return b"".join([part.chunk async for part in parts])
