"""The asyncio client."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Self, Unpack

import grpc

from evenmatch.v1.difficulty_pb2_grpc import DifficultyServiceStub
from evenmatch_client import calls
from evenmatch_client.brain import Brain
from evenmatch_client.channel import DEFAULT_ADDRESS, DEFAULT_TIMEOUT_S, key_metadata, open_channel
from evenmatch_client.model import (
    Agent,
    Brief,
    Encounter,
    EncounterReceipt,
    Outcome,
    Population,
    Receipt,
    Result,
)
from evenmatch_client.retries import Attempts


class AsyncClient:
    """`Client`, with calls to await. Make it inside the event loop that will use it."""

    def __init__(
        self,
        game: str,
        address: str = DEFAULT_ADDRESS,
        *,
        key: str = "",
        ca_file: str | Path | None = None,
        timeout_s: float = DEFAULT_TIMEOUT_S,
    ) -> None:
        self.game = game
        self.address = address
        self.timeout_s = timeout_s
        self._metadata = key_metadata(key)
        self._channel = open_channel(grpc.aio, address, ca_file)
        self._stub = DifficultyServiceStub(self._channel)

    async def spawn(
        self,
        species: str,
        population: str,
        *,
        count: int = 1,
        level: float | None = None,
        request_id: str = "",
        timeout_s: float | None = None,
    ) -> list[Agent]:
        call = calls.spawn(self.game, species, population, count, level, request_id)
        return await self._send(call, timeout_s)

    async def spawn_wave(
        self,
        population: str,
        budget: float,
        *,
        level: float | None = None,
        request_id: str = "",
        timeout_s: float | None = None,
    ) -> list[Agent]:
        call = calls.spawn_wave(self.game, population, budget, level, request_id)
        return await self._send(call, timeout_s)

    async def report(
        self,
        species: str,
        population: str,
        outcomes: Sequence[Outcome],
        *,
        timeout_s: float | None = None,
    ) -> list[Receipt]:
        return await self._send(calls.report(self.game, species, population, outcomes), timeout_s)

    async def get_population(
        self, species: str, population: str, *, timeout_s: float | None = None
    ) -> Population:
        return await self._send(calls.get_population(self.game, species, population), timeout_s)

    async def begin_encounter(
        self,
        player: str,
        *,
        request_id: str = "",
        timeout_s: float | None = None,
        **brief: Unpack[Brief],
    ) -> Encounter:
        return await self._send(
            calls.begin_encounter(self.game, player, request_id, brief), timeout_s
        )

    async def end_encounter(
        self,
        player: str,
        encounter_id: str,
        result: Result,
        *,
        margin: float | None = None,
        assisted: bool = False,
        score: float | None = None,
        timeout_s: float | None = None,
    ) -> EncounterReceipt:
        call = calls.end_encounter(self.game, player, encounter_id, result, margin, assisted, score)
        return await self._send(call, timeout_s)

    async def create_ticket(
        self,
        player: str,
        holder: str,
        *,
        lifetime_s: float | None = None,
        timeout_s: float | None = None,
    ) -> str:
        return await self._send(
            calls.create_ticket(self.game, player, holder, lifetime_s), timeout_s
        )

    async def get_brain(self, brain_id: str, *, timeout_s: float | None = None) -> Brain:
        return await self._send(calls.get_brain(self.game, brain_id), timeout_s)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _send(self, call: calls.Call[calls.T], timeout_s: float | None) -> calls.T:
        attempts = Attempts(self.address, self.timeout_s if timeout_s is None else timeout_s)
        method = getattr(self._stub, call.method)
        while True:
            try:
                return call.read(
                    await method(call.request, timeout=attempts.timeout_s, metadata=self._metadata)
                )
            except grpc.RpcError as failure:
                await asyncio.sleep(attempts.pause_after(failure))
