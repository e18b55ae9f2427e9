"""One population's waves: whole agents that keep each species at its share, on average."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evenmatch_service.evolution.waves.scores import Scores, Tally
from evenmatch_service.evolution.waves.shares import shares_of, stretched, weights_of
from evenmatch_service.evolution.waves.spending import Purse
from evenmatch_service.game.definition import Game

REPEATABLE_WAVES = 32
_MOST_DEBT = 3
"""In budgets. More is forgiven, since the costs may make a share impossible for many waves."""


class Price(NamedTuple):
    cost: float
    max_share: float


def prices_of(game: Game) -> dict[str, Price]:
    """Of the species that are in waves."""
    return {name: Price(s.cost, s.max_share) for name, s in game.species.items() if s.cost}


@dataclass
class Account:
    """One species' part in the mix. Amounts are in the units of its cost."""

    scores: Scores = field(default_factory=Scores)
    owed: float = 0.0
    """What its share came to, less what it got."""
    room: float = 0.0
    """What its `max_share` came to, less what it got. It saves up for one agent at most."""


class Wave(NamedTuple):
    number: int
    request: int
    budget: float
    level: float | None
    counts: dict[str, int]


@dataclass
class Mix:
    wave_count: int = 0
    accounts: dict[str, Account] = field(default_factory=dict)
    recent: list[Wave] = field(default_factory=list)
    """The latest waves that had a request id."""
    active_at: int = 0

    def learn(self, tallies: Mapping[str, Tally]) -> None:
        """Takes a tally for each species in waves. Old scores give way only to new ones."""
        self.accounts = {name: self.accounts.get(name) or Account() for name in tallies}
        new = {name: self.accounts[name].scores.take_new(tally) for name, tally in tallies.items()}
        if any(count for count, _ in new.values()):
            for name, wave in new.items():
                if wave[0] or not tallies[name].frozen:
                    self.accounts[name].scores.add(wave)

    def choose(self, prices: Mapping[str, Price], budget: float, lean: float) -> dict[str, int]:
        """How many of each species. Call `learn` first. The budget must buy something."""
        names = [name for name, price in prices.items() if price.cost <= budget]
        accounts, offers = [self.accounts[n] for n in names], [prices[n] for n in names]
        purse = Purse([offer.cost for offer in offers], budget)
        usable = [i for i in range(len(names)) if purse.can_buy(i)]
        worths = _worths([accounts[i] for i in usable], [offers[i].cost for i in usable])
        wanted = shares_of(weights_of(worths, lean), [offers[i].max_share for i in usable])
        shares = dict(zip(usable, wanted, strict=True))
        counts = _spend(budget, purse, accounts, offers, shares)
        self.wave_count += 1
        return {name: count for name, count in zip(names, counts, strict=True) if count}

    def remember(self, wave: Wave) -> None:
        self.recent = [*self.recent, wave][-REPEATABLE_WAVES:]


def _worths(accounts: Sequence[Account], costs: Sequence[float]) -> list[float | None]:
    """Fitness for the cheapest cost, which stays finite however small the costs are."""
    means, cheapest = [account.scores.mean() for account in accounts], min(costs)
    return [mean and mean * (cheapest / cost) for mean, cost in zip(means, costs, strict=True)]


def _spend(
    budget: float,
    purse: Purse,
    accounts: Sequence[Account],
    offers: Sequence[Price],
    shares: Mapping[int, float],
) -> list[int]:
    """Each agent goes to the species that is owed most for its share, among those with room."""
    caps = stretched([offer.max_share for offer in offers])

    def credit(amount: float) -> None:
        for i, account in enumerate(accounts):
            account.owed += shares.get(i, 0) * amount
            account.room += caps[i] * amount

    def claim(i: int) -> tuple[float, float]:
        return min(accounts[i].room - offers[i].cost, 0), accounts[i].owed / shares[i]

    counts, unspent = [0] * len(accounts), budget
    credit(budget)
    purse.prefer([i for i in shares if accounts[i].room >= offers[i].cost])
    while choices := [i for i in shares if purse.can_buy(i)]:
        chosen = max(choices, key=claim)
        purse.buy(chosen)
        counts[chosen] += 1
        accounts[chosen].owed -= offers[chosen].cost
        accounts[chosen].room -= offers[chosen].cost
        unspent -= offers[chosen].cost
    credit(-unspent)
    # What the costs force on one species is forgiven, and the others give it up by their shares.
    most_owed = max(accounts[i].owed / share for i, share in shares.items())
    for i, (account, offer) in enumerate(zip(accounts, offers, strict=True)):
        account.owed = max(account.owed - most_owed * shares.get(i, 0), -_MOST_DEBT * budget)
        account.room = min(max(account.room, -_MOST_DEBT * budget), offer.cost)
    return counts
