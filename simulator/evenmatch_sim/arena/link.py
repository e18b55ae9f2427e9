"""The arena's side of the conversation with the service: prefetching and batched reports."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence

from evenmatch_client import Agent, Evolution, Fate, Outcome, Receipt, Status
from evenmatch_sim.arena import SPECIES


class ReportRefusedError(RuntimeError):
    """The service called an outcome invalid, so its game file does not match this arena."""


def check_receipts(receipts: Sequence[Receipt]) -> None:
    for receipt in receipts:
        if receipt.status == Status.INVALID:
            raise ReportRefusedError(
                f"the service refused the outcome of agent {receipt.agent_id}: "
                f"{receipt.message}. Is it serving the bundled arena.toml?"
            )


class Link:
    """Hands out agents one at a time, and fetches and reports them `batch` at a time."""

    def __init__(self, evolution: Evolution, population: str, batch: int) -> None:
        self.death_fitness: list[float] = []
        """For each death sent so far, in order. NaN if the service did not record it."""
        self._evolution = evolution
        self._population = population
        self._batch = batch
        self._pool: deque[Agent] = deque()
        self._deaths: list[Outcome] = []

    @property
    def report_due(self) -> bool:
        return len(self._deaths) >= self._batch

    def prefetch(self, count: int) -> None:
        self._pool.extend(self._evolution.spawn(SPECIES, self._population, count=count))

    def next_agent(self) -> Agent:
        if not self._pool:
            self.prefetch(self._batch)
        return self._pool.popleft()

    def queue_death(self, outcome: Outcome) -> None:
        self._deaths.append(outcome)

    def report(self, others: Sequence[Outcome]) -> None:
        """Sends the queued deaths and `others` in one call."""
        outcomes = [*self._deaths, *others]
        if not outcomes:
            return
        receipts = self._evolution.report(SPECIES, self._population, outcomes)
        check_receipts(receipts)
        self.death_fitness += [
            receipt.fitness if receipt.status == Status.RECORDED else math.nan
            for receipt in receipts[: len(self._deaths)]
        ]
        self._deaths.clear()

    def close(self, last_outcomes: Sequence[Outcome]) -> None:
        """Sends all that is left, and gives back the agents that were never handed out."""
        self.report([*last_outcomes, *(Outcome(agent.id, Fate.UNUSED) for agent in self._pool)])
        self._pool.clear()
