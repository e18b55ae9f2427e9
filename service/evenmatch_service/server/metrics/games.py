"""The metrics that follow the games as they are now: an edit adds and removes series."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    Metric,
    SummaryMetricFamily,
)
from prometheus_client.registry import Collector

from evenmatch_service import ids
from evenmatch_service.director.effects import Effects
from evenmatch_service.director.worth import worths
from evenmatch_service.engine.games.served import Games
from evenmatch_service.game.genes import Feature, Genomes, Layout
from evenmatch_service.records.games import Settings

_MOST_WAITING = 256


class _TraitTotals:
    """One species' spawned agents, summed by name, so that totals go on through an edit."""

    def __init__(self) -> None:
        self.counts: Counter[Feature] = Counter()
        self.sums: defaultdict[Feature, float] = defaultdict(float)
        self._waiting: list[Genomes] = []
        self._layout: Layout | None = None

    def add(self, layout: Layout, genomes: Genomes) -> None:
        """Summing many spawns costs little more than summing one, so they wait."""
        if len(self._waiting) >= _MOST_WAITING or layout != self._layout:
            self.catch_up()
        self._layout = layout
        self._waiting.append(genomes)

    def catch_up(self) -> None:
        if self._layout and self._waiting:
            genomes, self._waiting = np.concatenate(self._waiting), []
            for feature, total in self._layout.totals(genomes).items():
                self.counts[feature] += len(genomes)
                self.sums[feature] += total


class GameCollector(Collector):
    def __init__(self, games: Games, settings: Mapping[str, Settings]) -> None:
        self._settings = settings
        self._games = games
        self._totals: defaultdict[tuple[str, str], _TraitTotals] = defaultdict(_TraitTotals)
        self._effects: dict[tuple[str, str], Effects] = {}

    def bred(self, names: tuple[str, str], layout: Layout, genomes: Genomes) -> None:
        """`names` are the game's and the species'."""
        self._totals[names].add(layout, genomes)

    def learned(self, game: str, player: str, effects: Effects) -> None:
        self._effects[game, "anonymous" if ids.is_anonymous(player) else "named"] = effects

    def collect(self) -> Iterator[Metric]:
        defaults = GaugeMetricFamily(
            "evenmatch_uses_defaults", "1 while switched to its defaults.", labels=["game"]
        )
        for game in self._games:
            defaults.add_metric([game.name], self._games.uses_defaults(game.name))
        yield defaults
        yield from self._loss_metrics()
        yield from self._species_metrics()
        yield self._worth_metric()

    def _worth_metric(self) -> Metric:
        family = GaugeMetricFamily(
            "evenmatch_worth_level",
            "What a condition, or a party's size or spread, is worth in level. Average replicas.",
            labels=["game", "players", "kind", "name"],
        )
        for (name, players), effects in self._effects.items():
            if (game := self._games.find(name)) and game.director:
                for worth in worths(effects, game.director.conditions, self._games.director_config):
                    family.add_metric([name, players, worth.kind, worth.name], worth.level)
        return family

    def _loss_metrics(self) -> Iterator[Metric]:
        lost = GaugeMetricFamily(
            "evenmatch_data_lost", "1 while lost data awaits a restore.", labels=["game"]
        )
        started = GaugeMetricFamily(
            "evenmatch_data_start_time_seconds", "When the stored data began.", labels=["game"]
        )
        for game, settings in self._settings.items():
            lost.add_metric([game], settings.lost_at is not None)
            # Nothing earlier is missed once a loss is accepted.
            start = 0 if settings.is_loss_accepted else min(settings.store_ids.values())
            started.add_metric([game], start)
        yield from (lost, started)

    def _species_metrics(self) -> Iterator[Metric]:
        labels = ["game", "species"]
        families = GaugeMetricFamily(
            "evenmatch_possible_families", "How many families the traits allow.", labels=labels
        )
        positions = SummaryMetricFamily(
            "evenmatch_trait_position",
            "Where agents were bred in a trait's range, from 0 at its first end to 1.",
            labels=[*labels, "trait"],
        )
        options = CounterMetricFamily(
            "evenmatch_options", "Agents bred with an option.", labels=[*labels, "trait", "option"]
        )
        for game in self._games:
            for name, species in game.species.items():
                names, layout = (game.name, name), species.layout
                (totals := self._totals[names]).catch_up()
                families.add_metric(names, layout.family_count)
                for feature in layout.features:
                    if feature.option:
                        options.add_metric((*names, *feature), totals.sums[feature])
                    else:
                        count, total = totals.counts[feature], totals.sums[feature]
                        positions.add_metric((*names, feature.trait), count, total)
        yield from (families, positions, options)
