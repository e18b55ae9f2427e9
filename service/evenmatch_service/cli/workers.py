"""Runs independent measurements on every core."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Callable, Mapping
from typing import TypeVar

from evenmatch_service.cli.terminal import progress_bar

Name = TypeVar("Name")
T = TypeVar("T")


def run_all(label: str, jobs: Mapping[Name, Callable[[], T]]) -> dict[Name, T]:
    """Each job is sent to another process, so it must be a `partial` of a module's function."""
    # Not forked, which gRPC does not survive. Ctrl-C is the parent's to handle.
    pool = multiprocessing.get_context("spawn").Pool(
        min(len(jobs), multiprocessing.cpu_count()), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    results = {}
    with pool, progress_bar(label, len(jobs)) as advance_to:
        for name, pending in [(name, pool.apply_async(job)) for name, job in jobs.items()]:
            results[name] = pending.get()
            advance_to(len(results))
    return results
