"""How much of the latest waves each species has been, for people to look at."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from evenmatch_service.evolution.waves.mix import Price

HALF_LIFE_S = 600


class Presence(NamedTuple):
    """A count of one species' agents, in which older ones fade.

    All fade alike, so the counts of several compare without being stored together.
    """

    agent_count: float = 0.0
    time: int = 0

    def at(self, time: int) -> float:
        """`time` is no earlier than its own."""
        return float(self.agent_count * 0.5 ** ((time - self.time) / HALF_LIFE_S))

    def plus(self, other: Presence) -> Presence:
        time = max(self.time, other.time)
        return Presence(self.at(time) + other.at(time), time)


class Share(NamedTuple):
    of_agents: float
    of_budget: float


def mix_of(presences: Mapping[str, Presence], prices: Mapping[str, Price]) -> dict[str, Share]:
    """Of the species that have a price, most of the budget first. Empty before any wave."""
    latest = max((presences[name].time for name in prices), default=0)
    counts = {name: presences[name].at(latest) for name in prices}
    spent = {name: count * prices[name].cost for name, count in counts.items()}
    if not (budget := sum(spent.values())):
        return {}
    agent_count = sum(counts.values())
    ranked = sorted(spent, key=lambda name: -spent[name])
    return {name: Share(counts[name] / agent_count, spent[name] / budget) for name in ranked}
