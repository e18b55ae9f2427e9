"""Says what agents are like, such as "tough and slow, with low caution; element: fire".

The console, the commands and the demo all take their words from here.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

from evenmatch_service.game.definition import Species
from evenmatch_service.game.family_names import family_key
from evenmatch_service.game.genes import Feature
from evenmatch_service.game.trait_words import Phrase, nouns_of, phrases_of

CLEAR_LEAN = 0.1
"""How far from even a position must be to be worth a word."""
_MOST_NUMBERS = 4
_MOST_CHOICES = 3

Positions: TypeAlias = Mapping[Feature, float]
"""A mean place in each range, and the share that have each option. What is unknown is left out."""


class Describer:
    def __init__(self, species: Species) -> None:
        self._layout = species.layout
        self._phrases = phrases_of(species.traits)
        self._nouns = nouns_of(species.traits)

    def agents(self, positions: Positions) -> str:
        """Of one agent or many, by what stands out most. It is empty if nothing does."""
        even = self._layout.even_positions
        # Rounded, so that the two sides of a trade-off tie.
        leans = {feature: round(place - even[feature], 4) for feature, place in positions.items()}
        phrases: list[Phrase] = []
        choices: dict[str, str] = {}
        for feature in sorted(leans, key=lambda each: (-abs(leans[each]), -leans[each])):
            (trait, option), lean = feature, leans[feature]
            if option and lean >= CLEAR_LEAN:
                choices.setdefault(trait, self._choice(feature, positions[feature]))
            elif trait in self._phrases and abs(lean) >= CLEAR_LEAN:
                phrases.append(self._phrases[trait][lean > 0])
        clauses = [_clause(phrases[:_MOST_NUMBERS]), *list(choices.values())[:_MOST_CHOICES]]
        return "; ".join(filter(None, clauses))

    def families(self, shares: Mapping[str, float]) -> str:
        """Of agents of whom only the families are known. Another species' are left out."""
        totals, known = dict.fromkeys(self._layout.features, 0.0), 0.0
        for family, share in shares.items():
            with suppress(ValueError):
                for feature in self._layout.leading_features(family_key(self._layout, family)):
                    totals[feature] += share
                known += share
        return self.agents({each: total / known for each, total in totals.items() if known})

    def family_parts(self) -> list[list[str]]:
        """For each code of each part of a family's name. Some may be empty."""
        layout = self._layout

        def ends(*chosen: tuple[str, int]) -> str:
            return _clause([self._phrases[n][end] for n, end in chosen if n in self._phrases])

        def favouring(name: str, group: Sequence[str]) -> str:
            # Of three or more, a family says only which trait has the most.
            rivals = [rival for rival in group if rival != name] if len(group) == 2 else []
            return ends((name, 1), *((rival, 0) for rival in rivals))

        return [
            *([favouring(name, group) for name in group] for group in layout.trade_offs),
            *([ends((name, 0)), ends((name, 1))] for name in layout.free),
            *([self._choice(Feature(n, o), 1) for o in options] for n, options in layout.choices),
        ]

    def _choice(self, feature: Feature, share: float) -> str:
        frequency = "" if share == 1 else "mostly " if share > 0.5 else "often "
        return f"{self._nouns[feature.trait]}: {frequency}{feature.option}"


def mean_positions(agents: Iterable[Positions]) -> Positions:
    totals: dict[Feature, float] = {}
    counts = Counter[Feature]()
    for positions in agents:
        counts.update(positions.keys())
        for feature, place in positions.items():
            totals[feature] = totals.get(feature, 0) + place
    return {feature: total / counts[feature] for feature, total in totals.items()}


def _clause(phrases: Sequence[Phrase]) -> str:
    adjectives = _listed([each.text for each in phrases if each.is_adjective])
    nouns = _listed([each.text for each in phrases if not each.is_adjective])
    return ", with ".join(filter(None, (adjectives, nouns)))


def _listed(texts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(texts[:-1]), *texts[-1:])))
