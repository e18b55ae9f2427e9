"""Runs a command's coroutine on the fastest event loop that the platform has."""

import sys
from collections.abc import Coroutine
from typing import Any


def run_async(main: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "win32":
        from asyncio import run
    else:
        from uvloop import run
    run(main)
