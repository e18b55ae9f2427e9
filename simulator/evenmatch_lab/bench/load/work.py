"""The calls that a benchmark repeats. Each kind of work is one turn of one caller."""

from __future__ import annotations

import random
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch.v1.difficulty_pb2_grpc import DifficultyServiceStub
from evenmatch_sim.arena import GAME, SPECIES

Timed = Callable[[Any, Any], Awaitable[Any]]
"""Makes one call with a method and a request, and takes note of it."""
Work = Callable[[Timed], Awaitable[None]]


class WrongAnswerError(Exception):
    """A call that was refused over HTTP, or whose report was not recorded."""


def owner(group: str, number: int) -> str:
    return f"{group}-{number}"


def score_of(health: float, rng: random.Random) -> float:
    """Noisy, and with a trait to favour, so that selection has its usual work to do."""
    return health + rng.gauss(0, 50)


def empty(channel: grpc.aio.Channel) -> Work:
    stub: Any = HealthStub(channel)

    async def turn(timed: Timed) -> None:
        await timed(stub.Check, HealthCheckRequest())

    return turn


def agents(channel: Any, group: str, size: int, count: int = 1) -> Work:
    """Spawn, then Report, in one of `size` populations."""
    stub, rng = DifficultyServiceStub(channel), random.Random(1)

    async def turn(timed: Timed) -> None:
        population, request_id = owner(group, rng.randrange(size)), rng.randbytes(16).hex()
        spawn = pb.SpawnRequest(
            game=GAME, species=SPECIES, population=population, count=count, request_id=request_id
        )
        report = pb.ReportRequest(game=GAME, species=SPECIES, population=population)
        for agent in (await timed(stub.Spawn, spawn)).agents:
            outcome = report.outcomes.add(agent_id=agent.id, fate=pb.FATE_DIED)
            outcome.stats.add(name="damage_dealt", value=score_of(agent.traits[0].value, rng))
            outcome.stats.add(name="time_alive_s", value=30)
        if any(r.status != pb.STATUS_RECORDED for r in (await timed(stub.Report, report)).receipts):
            raise WrongAnswerError

    return turn


def encounters(channel: Any, group: str, size: int, party_size: int = 1) -> Work:
    """BeginEncounter on one of ten contents, then EndEncounter with a margin."""
    stub, rng = DifficultyServiceStub(channel), random.Random(1)

    async def turn(timed: Timed) -> None:
        player, *teammates = (owner(group, n) for n in rng.sample(range(size), party_size))
        request_id = rng.randbytes(16).hex()
        begin = pb.BeginEncounterRequest(
            game=GAME, player=player, request_id=request_id, content=f"map {rng.randrange(10)}"
        )
        begin.teammates.extend(teammates)
        begun = await timed(stub.BeginEncounter, begin)
        result = pb.RESULT_WON if rng.random() < begun.win_chance else pb.RESULT_LOST
        end = pb.EndEncounterRequest(
            game=GAME, player=player, encounter_id=begun.encounter_id, result=result
        )
        end.margin = rng.random()
        if (await timed(stub.EndEncounter, end)).status != pb.STATUS_RECORDED:
            raise WrongAnswerError

    return turn
