"""Runs steps at once, so that they share trips to the store."""

import asyncio
from collections.abc import Awaitable, Iterable

from evenmatch_service.store.decisions import Answer


async def together(steps: Iterable[Awaitable[Answer]]) -> list[Answer]:
    """There is usually only one, which needs no task."""
    if len(listed := list(steps)) > 1:
        return await asyncio.gather(*listed)
    return [await step for step in listed]
