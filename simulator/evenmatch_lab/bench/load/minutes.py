"""A player's minute, as the JSON calls of a game client: one encounter against 12 enemies."""

from __future__ import annotations

import json
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any

from evenmatch_lab.bench.load.json_channel import JsonChannel
from evenmatch_lab.bench.load.work import WrongAnswerError, score_of
from evenmatch_sim.arena import GAME, SPECIES

ENEMY_COUNT = 12
_POOL_SIZE = 16
_MINUTES_IN_RUN = 3

Document = dict[str, Any]


class Device:
    """One player's, with what it keeps from one minute to the next."""

    def __init__(self, channel: JsonChannel, player: str, token: str) -> None:
        self._channel, self._token = channel, token
        self.player, self.rng = player, random.Random(player)
        self.call_count = self.minute_count = self.last_number = 0
        self.rules_version = ""
        self.pool: list[Document] = []

    async def call(self, method: str, **fields: object) -> Document:
        service = "SyncService" if method == "Sync" else "DifficultyService"
        body = json.dumps({"game": GAME, **fields}, separators=(",", ":"))
        answer = await self._channel.post(f"/evenmatch.v1.{service}/{method}", body, self._token)
        self.call_count += 1
        document: Document = json.loads(answer)
        return document

    def stats(self, health: float) -> dict[str, float]:
        return {"damage_dealt": score_of(health, self.rng), "time_alive_s": 30 * self.rng.random()}

    def ending(self, win_chance: float) -> Document:
        result = "RESULT_WON" if self.rng.random() < win_chance else "RESULT_LOST"
        return {"result": result, "margin": self.rng.random()}


Minute = Callable[[Device], Awaitable[None]]


async def by_sync(device: Device) -> None:
    """A quote at the beginning. At the end, all that happened, for a new pool."""
    rng, brief = device.rng, {"content": f"map {device.rng.randrange(10)}"}
    name = {"player": device.player, "device": f"run {device.minute_count // _MINUTES_IN_RUN}"}
    counts = {"genomeCounts": {SPECIES: _POOL_SIZE}}
    asked = {"brief": brief, "rulesVersion": device.rules_version} | ({} if device.pool else counts)
    quote = await device.call("Sync", **name, **asked)
    if "rules" in quote:
        device.rules_version = quote["rules"]["version"]
    pool = device.pool or quote["pools"][SPECIES]["genomes"]
    level = quote["levels"]["opponentLevel"]

    events: list[Document] = []
    for age, genome in enumerate(pool[:ENEMY_COUNT]):
        stats = device.stats(250 * genome["genes"]["health"])
        agent = {"species": SPECIES, "genome": genome, "level": level, "fate": "FATE_DIED"}
        agent |= {"age": age, "spawnCount": ENEMY_COUNT * (device.minute_count + 1)}
        events.append({"agent": agent | {"stats": stats}})
    played = {"id": rng.randbytes(8).hex(), "brief": brief, "beganAtS": time.time() - 60}
    played |= {"opponentLevel": level, **device.ending(quote["levels"]["winChance"])}
    events.append({"encounter": played})
    for event in events:
        event["number"] = device.last_number = max(device.last_number + 1, time.time_ns() // 10**6)
    told = {"nowS": time.time(), "events": events, "rulesVersion": device.rules_version}
    answer = await device.call("Sync", **name, **told, **counts)
    if "notices" in answer or answer["acknowledged"] != device.last_number:
        raise WrongAnswerError
    device.pool = answer["pools"][SPECIES]["genomes"]
    device.minute_count += 1


async def by_separate_calls(device: Device) -> None:
    """A pool is fetched for the level, topped up when half is gone, and the rest given back."""
    rng, name = device.rng, {"species": SPECIES, "population": device.player}

    async def spawn(count: int) -> list[Document]:
        asked = {
            "count": count,
            "level": begun["opponentLevel"],
            "requestId": rng.randbytes(16).hex(),
        }
        return list((await device.call("Spawn", **name, **asked))["agents"])

    async def report(agents: list[Document], fate: str) -> None:
        outcomes = []
        for agent in agents:
            stats = device.stats(agent["traits"][0]["value"]) if fate == "FATE_DIED" else {}
            listed = [{"name": stat, "value": value} for stat, value in stats.items()]
            outcomes.append({"agentId": agent["id"], "fate": fate, "stats": listed})
        receipts = (await device.call("Report", **name, outcomes=outcomes))["receipts"]
        if any(receipt["status"] != "STATUS_RECORDED" for receipt in receipts):
            raise WrongAnswerError

    brief = {"content": f"map {rng.randrange(10)}", "requestId": rng.randbytes(16).hex()}
    begun = await device.call("BeginEncounter", player=device.player, **brief)
    agents = await spawn(_POOL_SIZE) + await spawn(_POOL_SIZE // 2)
    for first in range(0, ENEMY_COUNT, 3):
        await report(agents[first : first + 3], "FATE_DIED")
    ending = {"encounterId": begun["encounterId"], **device.ending(begun["winChance"])}
    await device.call("EndEncounter", player=device.player, **ending)
    await report(agents[ENEMY_COUNT:], "FATE_UNUSED")
