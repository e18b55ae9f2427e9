"""Runs independent measurements on every core."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from operator import call
from typing import TypeVar

from evenmatch_service.cli.terminal import progress_bar

Name = TypeVar("Name")
T = TypeVar("T")
_MOST_WORKERS = 60
"""Windows cannot wait on more processes than about this."""


def run_all(label: str, jobs: Mapping[Name, Callable[[], T]]) -> dict[Name, T]:
    """Each job is sent to another process, so it must be a `partial` of a module's function."""
    # Not forked, which gRPC does not survive. Ctrl-C is the parent's to handle.
    size = min(len(jobs), multiprocessing.cpu_count(), _MOST_WORKERS)
    pool = multiprocessing.get_context("spawn").Pool(
        size, signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    results = {}
    with pool, progress_bar(label, len(jobs)) as advance_to:
        for name, pending in [(name, pool.apply_async(job)) for name, job in jobs.items()]:
            while not pending.ready():  # On Windows, Ctrl-C cannot interrupt a wait.
                pending.wait(0.2)
            results[name] = pending.get()
            advance_to(len(results))
    return results


def run_on_threads(label: str, jobs: Mapping[Name, Callable[[], T]]) -> dict[Name, T]:
    """The kernels release the GIL, and threads compile them once where processes would each."""
    results = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool, progress_bar(label, len(jobs)) as advance_to:
        for name, result in zip(jobs, pool.map(call, jobs.values()), strict=True):
            results[name] = result
            advance_to(len(results))
    return results
