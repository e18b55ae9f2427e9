"""Runs `evenmatch serve` in another process, on free ports, for as long as a command needs it."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple


class StartError(Exception):
    """A server that the lab needs did not start."""


class Child(NamedTuple):
    pid: int
    grpc: str
    console_url: str


@contextmanager
def child_server(
    store_url: str | None,
    seed: int,
    meanwhile: Callable[[], object] = lambda: None,
    settings: Mapping[str, str] = {},
) -> Iterator[Child]:
    """A server of the bundled arena. No URL means a temporary store.

    `meanwhile` runs while the server starts, which takes many seconds if it has to compile.
    `settings` are the server's environment variables.
    """
    # Being terminated must unwind too, or the server would outlive the command.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Windows cannot delete a file that is open, and the server may outlast its launcher a little.
    with TemporaryDirectory(prefix="evenmatch-", ignore_cleanup_errors=True) as folder:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("EVENMATCH_")}
        # Not an argument: other users can read those, and the URL may hold a password.
        environment["EVENMATCH_STORE"] = store_url or f"sqlite:///{Path(folder, 'evenmatch.db')}"
        environment |= settings
        command = [sys.executable, "-P", "-m", "evenmatch_service", "serve", f"--seed={seed}"]
        command += ["--grpc-port=0", "--http-port=0", "--log-format=text"]
        environment["PYTHONIOENCODING"] = "utf-8"
        process = subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        )
        try:
            meanwhile()
            yield _await_address(process)
        finally:
            process.terminate()
            process.wait()


def _await_address(process: subprocess.Popen[str]) -> Child:
    assert process.stderr is not None
    lines = []
    for line in process.stderr:
        if ready := re.search(r"gRPC at (\S+), HTTP at (\S+)", line):
            problems = (line for line in process.stderr if " INFO " not in line)
            threading.Thread(target=sys.stderr.writelines, args=(problems,), daemon=True).start()
            return Child(process.pid, ready[1], f"{ready[2]}/")
        lines.append(line)
    raise StartError(f"The server did not start. {''.join(lines).strip()}")
