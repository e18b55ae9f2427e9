"""The same ask-and-tell work on Evenmatch and on Optuna's NSGA-II behind its gRPC storage proxy.

    uv run --with optuna scripts/compare_optuna.py

Each caller has a population, or a study, of its own, with the arena's ten traits. The CPU of the
callers and of every server counts. Optuna keeps its trials in memory, its cheapest storage, while
Evenmatch commits each call to Redis.
"""

import asyncio
import random
import socket
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import optuna
import psutil

from evenmatch_lab.bench.load import work
from evenmatch_lab.bench.load.measure import IN_FLIGHT, Measurement, cpu_s
from evenmatch_lab.bench.load.testbed import start_testbed
from evenmatch_service.cli.game_files import read_game
from evenmatch_service.event_loop import run_async
from evenmatch_sim.arena import GAME_FILE, SPECIES

PAIRS_EACH = {IN_FLIGHT: 100, 1: 1000}
"""By the number of callers. NSGA-II breeds only after its first 50 trials."""
TRAITS = read_game(GAME_FILE).species[SPECIES].traits
PROXY = """
import optuna, sys
storage = optuna.storages.InMemoryStorage()
optuna.storages.run_grpc_proxy_server(storage, host="127.0.0.1", port=int(sys.argv[1]))
"""


def total_cpu_s(*servers: psutil.Process) -> float:
    return time.process_time() + sum(map(cpu_s, servers))


def optuna_rate(caller_count: int) -> float:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    proxy = psutil.Popen([sys.executable, "-c", PROXY, str(port)], stderr=subprocess.DEVNULL)
    try:
        storage = optuna.storages.GrpcStorageProxy(host="127.0.0.1", port=port)
        storage.wait_server_ready(60)

        def caller(seed: int) -> None:
            sampler, rng = optuna.samplers.NSGAIISampler(seed=seed), random.Random(seed)
            study = optuna.create_study(storage=storage, sampler=sampler, direction="maximize")
            for _ in range(PAIRS_EACH[caller_count]):
                trial = study.ask()
                values = {n: trial.suggest_float(n, *sorted(t.range)) for n, t in TRAITS.items()}
                study.tell(trial, work.score_of(values["health"], rng))

        before = total_cpu_s(proxy)
        with ThreadPoolExecutor(caller_count) as callers:
            list(callers.map(caller, range(caller_count)))
        return caller_count * PAIRS_EACH[caller_count] / (total_cpu_s(proxy) - before)
    finally:
        proxy.kill()


async def evenmatch_rate(caller_count: int) -> float:
    async with start_testbed(on_redis=True) as testbed:
        result = Measurement()

        async def caller(number: int) -> None:
            turn = work.agents(testbed.channel, f"caller {number}", 1)
            for _ in range(PAIRS_EACH[caller_count]):
                await result.take_turn(turn)

        before = total_cpu_s(testbed.server, testbed.redis)
        await asyncio.gather(*map(caller, range(caller_count)))
        spent_s = total_cpu_s(testbed.server, testbed.redis) - before
    if result.error_count:
        sys.exit(f"{result.error_count} calls failed")
    return caller_count * PAIRS_EACH[caller_count] / spent_s


async def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    print(f"Pairs for each CPU-second, against Optuna {optuna.__version__}")
    for count in PAIRS_EACH:
        ours, theirs = await evenmatch_rate(count), optuna_rate(count)
        print(
            f"{count:2} in flight: Evenmatch {ours:.0f}, Optuna {theirs:.0f}, {ours / theirs:.1f}x"
        )


if __name__ == "__main__":
    run_async(main())
