"""What a player's minute costs a server and its Redis, with tokens on."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil
from redis import Redis

from evenmatch_lab.bench.load import seeding
from evenmatch_lab.bench.load.measure import IN_FLIGHT, cpu_s
from evenmatch_lab.bench.load.minutes import Device, Minute
from evenmatch_lab.bench.load.testbed import Testbed, start_testbed
from evenmatch_lab.bench.load.work import owner
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_sim.arena import GAME

_HISTORY_DELAY_S = 1.0


class Cost(NamedTuple):
    """Of one minute."""

    call_count: float
    server_cpu_s: float
    redis_cpu_s: float
    sent_byte_count: float
    """All that Redis is sent, with commands."""
    written_byte_count: float
    """To its append-only file."""
    stored_byte_count: int
    """Of the player's records."""


async def cost_of(minute: Minute, player_count: int, earlier_count: int) -> Cost:
    """Each player plays one minute, as a copy of one who has played `earlier_count` of them."""
    key = secrets.token_hex()
    keyring = Keyring([key])
    async with start_testbed(on_redis=True, settings={"EVENMATCH_ADMIN_KEY": key}) as testbed:
        assert testbed.redis
        with Redis.from_url(testbed.store_url) as redis:  # So that its file only grows.
            redis.config_set("auto-aof-rewrite-percentage", 0)
        first = Device(testbed.json_channel, "p", key)
        for _ in range(earlier_count):
            await minute(first)
        await asyncio.sleep(_HISTORY_DELAY_S)
        records = await seeding.records_in(testbed.store)
        await seeding.copy_into(testbed.store, "many", player_count, records)
        devices = []
        for player in (owner("many", number) for number in range(player_count)):
            token = keyring.mint(Grant(Role.PLAYER, GAME, player))
            devices.append(device := Device(testbed.json_channel, player, token))
            device.rules_version, device.pool = first.rules_version, first.pool
            device.last_number, device.minute_count = first.last_number, first.minute_count

        before = cpu_s(testbed.server), cpu_s(testbed.redis), *_byte_counts(testbed)
        await _play(minute, devices)
        after = await _cpu_s_at_last_write(testbed), cpu_s(testbed.redis), *_byte_counts(testbed)
    server_s, redis_s, sent, written = (
        (last - start) / player_count for start, last in zip(before, after, strict=True)
    )
    call_count = sum(device.call_count for device in devices) / player_count
    return Cost(call_count, server_s, redis_s, sent, written, sum(map(len, records.values())))


async def _play(minute: Minute, devices: Sequence[Device]) -> None:
    waiting = iter(devices)

    async def caller() -> None:
        for device in waiting:
            await minute(device)

    await asyncio.gather(*(caller() for _ in range(IN_FLIGHT)))


async def _cpu_s_at_last_write(testbed: Testbed) -> float:
    """Histories are written up to a minute late, or when the server stops, and they count too."""
    server = testbed.server
    spent_s, written = cpu_s(server), 0
    server.terminate()
    with suppress(psutil.NoSuchProcess), Redis.from_url(testbed.store_url) as redis:
        while server.status() != psutil.STATUS_ZOMBIE:
            if (size := redis.info("persistence")["aof_current_size"]) > written:
                spent_s, written = cpu_s(server), size
            await asyncio.sleep(0.05)
    return spent_s


def _byte_counts(testbed: Testbed) -> tuple[int, int]:
    """Sent and written so far."""
    with Redis.from_url(testbed.store_url) as redis:
        info = redis.info()
    return info["total_net_input_bytes"], info["aof_current_size"]
