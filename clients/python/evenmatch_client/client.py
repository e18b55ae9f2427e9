"""The blocking client."""

from __future__ import annotations

import time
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


class Client:
    """One game's connection to the service's gRPC port. Threads may share it.

    A call that fails for a passing reason is sent again until `timeout_s` is used up, and takes
    effect once. A call that fails for good raises EvenmatchError.

    `key` is a token or the admin key. An address that starts with grpcs:// uses TLS, and `ca_file`
    then names the authorities to trust in place of the usual ones.
    """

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
        self._channel = open_channel(grpc, address, ca_file)
        self._stub = DifficultyServiceStub(self._channel)

    def spawn(
        self,
        species: str,
        population: str,
        *,
        count: int = 1,
        level: float | None = None,
        request_id: str = "",
        timeout_s: float | None = None,
    ) -> list[Agent]:
        """Breeds up to 256 agents for a player, party or match. `level` scales their traits."""
        call = calls.spawn(self.game, species, population, count, level, request_id)
        return self._send(call, timeout_s)

    def spawn_wave(
        self,
        population: str,
        budget: float,
        *,
        level: float | None = None,
        request_id: str = "",
        timeout_s: float | None = None,
    ) -> list[Agent]:
        """Spends the budget on a mix of the species that have a cost."""
        call = calls.spawn_wave(self.game, population, budget, level, request_id)
        return self._send(call, timeout_s)

    def report(
        self,
        species: str,
        population: str,
        outcomes: Sequence[Outcome],
        *,
        timeout_s: float | None = None,
    ) -> list[Receipt]:
        """Records up to 1,024 outcomes. A bad one raises nothing: its receipt says why."""
        return self._send(calls.report(self.game, species, population, outcomes), timeout_s)

    def get_population(
        self, species: str, population: str, *, timeout_s: float | None = None
    ) -> Population:
        """The families and their odds, likeliest first."""
        return self._send(calls.get_population(self.game, species, population), timeout_s)

    def begin_encounter(
        self,
        player: str,
        *,
        request_id: str = "",
        timeout_s: float | None = None,
        **brief: Unpack[Brief],
    ) -> Encounter:
        """Picks the levels at which this player should win at the target rate."""
        return self._send(calls.begin_encounter(self.game, player, request_id, brief), timeout_s)

    def end_encounter(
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
        """Records the result. `margin`, in [0, 1], is how decisive it was: 0 is by a hair."""
        call = calls.end_encounter(self.game, player, encounter_id, result, margin, assisted, score)
        return self._send(call, timeout_s)

    def create_ticket(
        self,
        player: str,
        holder: str,
        *,
        lifetime_s: float | None = None,
        timeout_s: float | None = None,
    ) -> str:
        """The player's consent that `holder` may name them as a teammate or a population."""
        return self._send(calls.create_ticket(self.game, player, holder, lifetime_s), timeout_s)

    def get_brain(self, brain_id: str, *, timeout_s: float | None = None) -> Brain:
        """The brain of a rung that an encounter named. An id always stands for the same one."""
        return self._send(calls.get_brain(self.game, brain_id), timeout_s)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _send(self, call: calls.Call[calls.T], timeout_s: float | None) -> calls.T:
        attempts = Attempts(self.address, self.timeout_s if timeout_s is None else timeout_s)
        method = getattr(self._stub, call.method)
        while True:
            try:
                return call.read(
                    method(call.request, timeout=attempts.timeout_s, metadata=self._metadata)
                )
            except grpc.RpcError as failure:
                time.sleep(attempts.pause_after(failure))
