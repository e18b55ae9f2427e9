"""One population's waves: whole agents that keep each species at its share, on average."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evenmatch_service.evolution.waves.spending import Purse

_MOST_REMEMBERED = 256
"""Species, summed over the recent waves that can be repeated."""


class Balance(NamedTuple):
    owed: float = 0.0
    room: float = 0.0


class Wave(NamedTuple):
    number: int
    request: int
    budget: float
    level: float | None
    counts: dict[str, int]


@dataclass
class Mix:
    wave_count: int = 0
    balances: dict[str, Balance] = field(default_factory=dict)
    recent: list[Wave] = field(default_factory=list)
    active_at: int = 0

    def choose(self, costs: Mapping[str, float], budget: float) -> dict[str, int]:
        """Shares the budget evenly among the species that it can buy."""
        names = [name for name, cost in costs.items() if cost <= budget]
        purse = Purse([costs[name] for name in names], budget)
        share = purse.spendable / len(names)
        owed = [self.balances.get(name, Balance()).owed + share for name in names]
        counts: Counter[str] = Counter()
        while choices := [i for i in range(len(names)) if purse.can_buy(i)]:
            chosen = max(choices, key=owed.__getitem__)
            purse.buy(chosen)
            owed[chosen] -= costs[names[chosen]]
            counts[names[chosen]] += 1
        self.balances = dict(zip(names, map(Balance, owed), strict=True))
        self.wave_count += 1
        return dict(counts)

    def remember(self, wave: Wave) -> None:
        self.recent.append(wave)
        while sum(len(each.counts) for each in self.recent) > _MOST_REMEMBERED:
            del self.recent[0]
