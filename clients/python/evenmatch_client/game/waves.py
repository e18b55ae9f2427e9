"""Spends a budget on a mix of species, by the shares that docs/reference/evolution.md describes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evenmatch_client.game.documents import clip
from evenmatch_client.game.population import Population

LARGEST_WAVE = 256
_EVEN_PART = 1 / 3
_SHARPNESS = 12
_SCORE_DECAY = 0.7
"""With each wave."""
_FINEST_PRICE = 25
"""With such prices, so few mixes spend the very most that none could be chosen."""
_MOST_DEBT = 3
"""In budgets. More is forgiven, since the prices may make a share impossible."""


class Offer(NamedTuple):
    species: str
    price: int
    max_share: float
    population: Population


def spend(offers: Sequence[Offer], budget: int, lean: float) -> list[str]:
    """The species of each agent. `lean` is 0 for even shares, and 1 to favour the best fully."""
    cheapest = min(offer.price for offer in offers)
    slack = cheapest - 1 if cheapest >= _FINEST_PRICE else 0
    is_reachable = [total <= slack for total in range(budget + 1)]
    for offer in offers:
        for total in range(offer.price, budget + 1):
            is_reachable[total] |= is_reachable[total - offer.price]
    left = max(total for total in range(budget + 1) if is_reachable[total])
    mix = list(zip(offers, _shares(offers, _weights(offers, lean)), strict=True))
    for offer, share in mix:
        population, most = offer.population, _MOST_DEBT * budget
        population.owed = clip(population.owed, -most, most) + share * left
        population.score_count *= _SCORE_DECAY
        population.score_total *= _SCORE_DECAY
    wave = []
    while left > slack:
        fitting = ((o, s) for o, s in mix if o.price <= left and is_reachable[left - o.price])
        chosen, _ = max(fitting, key=lambda pair: _claim(*pair))
        chosen.population.owed -= chosen.price
        left -= chosen.price
        wave.append(chosen.species)
    unspent = sum(offer.population.owed for offer in offers)
    for offer, share in mix:
        offer.population.owed -= share * unspent
    return wave


def _claim(offer: Offer, share: float) -> float:
    """By share, so that what the prices force on one is taken from the others in proportion."""
    return (offer.population.owed - offer.price / 2) / share


def _weights(offers: Sequence[Offer], lean: float) -> list[float]:
    """By mean fitness for the price. One that is not known is taken as the average."""
    worths = {
        offer.species: offer.population.score_total / offer.population.score_count / offer.price
        for offer in offers
        if offer.population.score_count > 1e-9
    }
    known = list(worths.values()) or [0.0]
    best, average = max(known), sum(known) / len(known)
    scale = abs(best) or -min(known) or 1.0
    gaps = (max(best - worths.get(offer.species, average), 0.0) / scale for offer in offers)
    return [1.0 - lean + lean * (1.0 + gap) ** -_SHARPNESS + 1e-9 for gap in gaps]


def _shares(offers: Sequence[Offer], weights: Sequence[float]) -> list[float]:
    """They add up to 1. What a species may not take goes to the others, by weight."""
    caps = [offer.max_share / min(sum(o.max_share for o in offers), 1.0) for offer in offers]
    shares = [min(_EVEN_PART / len(offers), cap) for cap in caps]
    for _ in offers:  # Each round gives out all that is left, or fills one more to its cap.
        unfilled = [i for i, cap in enumerate(caps) if shares[i] < cap]
        left, total = 1.0 - sum(shares), sum(weights[i] for i in unfilled)
        for i in unfilled:
            shares[i] = min(shares[i] + left * weights[i] / total, caps[i])
    return shares
