"""Runs work against a server, and measures what it cost that server."""

from __future__ import annotations

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import grpc
import numpy as np
import psutil

from evenmatch_lab.bench.load.work import Work, WrongAnswerError

IN_FLIGHT = 32
_SLICES = 5
_TIMEOUT_S = 30


@dataclass
class Measurement:
    cpu_s: float = 0.0
    error_count: int = 0
    latencies_s: list[float] = field(default_factory=list)
    """Of the calls in turns that succeeded."""

    @property
    def rate(self) -> float:
        """Calls for each CPU-second of the server."""
        return len(self.latencies_s) / max(self.cpu_s, 0.01)

    def percentile_ms(self, percent: int) -> float:
        return 1000 * float(np.percentile(self.latencies_s or [np.nan], percent))

    async def take_turn(self, work: Work) -> None:
        latencies_s = []

        async def timed(method: Any, request: Any) -> Any:
            started = time.perf_counter()
            response = await method(request, timeout=_TIMEOUT_S)
            latencies_s.append(time.perf_counter() - started)
            return response

        try:
            await work(timed)
        except (grpc.RpcError, OSError, EOFError, WrongAnswerError):
            self.error_count += 1
        else:
            self.latencies_s += latencies_s


Pace = Callable[[Measurement, Work, float], Awaitable[None]]


async def flat_out(result: Measurement, work: Work, seconds: float) -> None:
    deadline = time.perf_counter() + seconds

    async def caller() -> None:
        while time.perf_counter() < deadline:
            await result.take_turn(work)

    await asyncio.gather(*(caller() for _ in range(IN_FLIGHT)))


def steadily(calls_per_s: float) -> Pace:
    """Turns start at random times, whether or not earlier ones have ended, as players' do."""

    async def pace(result: Measurement, work: Work, seconds: float) -> None:
        probe, rng, start = Measurement(), random.Random(1), time.perf_counter()
        await probe.take_turn(work)
        turns_per_s, due = calls_per_s / max(len(probe.latencies_s), 1), start
        async with asyncio.TaskGroup() as turns:
            while (due := due + rng.expovariate(turns_per_s)) < start + seconds:
                await asyncio.sleep(due - time.perf_counter())
                turns.create_task(result.take_turn(work))

    return pace


async def compare(
    works: Mapping[str, tuple[psutil.Process, Work]], seconds: float, pace: Pace = flat_out
) -> dict[str, Measurement]:
    """Each work has `seconds`, in slices that take turns, so that noise falls on all alike."""
    results = {name: Measurement() for name in works}
    for _, work in works.values():
        await pace(Measurement(), work, seconds / _SLICES)
    for _ in range(_SLICES):
        for name, (server, work) in works.items():
            before = cpu_s(server)
            await pace(results[name], work, seconds / _SLICES)
            results[name].cpu_s += cpu_s(server) - before
    return results


def cpu_s(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)
