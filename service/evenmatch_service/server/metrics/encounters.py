"""The director's metrics. Sums of chances stand beside counts, so that a query gives any rate."""

from __future__ import annotations

from collections.abc import Sequence

from evenmatch_service.director.encounter import Encounter, EndRequest, EndResult, Result
from evenmatch_service.server.metrics.registry import Registry

_LEVEL_BUCKETS = tuple(tenths / 10 for tenths in range(11))
_SIZE_BUCKETS = (2, 3, 4, 8, 16)


class EncounterMetrics:
    def __init__(self, registry: Registry) -> None:
        self._begun = registry.counter("encounters", "Encounters begun.", "saturated")
        self._levels = registry.histogram("level", "Levels given out.", _LEVEL_BUCKETS, "axis")
        self._party_sizes = registry.histogram(
            "party_size", "Members of the parties that began an encounter.", _SIZE_BUCKETS
        )
        self._results = registry.counter("results", "Encounters ended.", "result")
        self._presumed = registry.counter(
            "presumed_losses", "Encounters that were never ended, and so were taken as lost."
        )
        self._ignored = registry.counter(
            "ignored_results", "Results that changed nothing.", "status"
        )
        self._counted = registry.counter(
            "counted_encounters", "Results that counted, by predicted chance to a tenth.", "chance"
        )
        self._wins = registry.counter("wins", "The counted results' scores. A win is 1.", "chance")
        self._predicted = registry.counter(
            "predicted_wins", "The counted results' predicted chances.", "chance"
        )
        self._targets = registry.counter("target_wins", "The counted results' targets.")

    def start_at_zero(self, game: str) -> None:
        for saturated in ("no", "too_hard", "too_easy"):
            self._begun(game, saturated)
        for result in ("assisted", *(result.name.lower() for result in Result)):
            self._results(game, result)
        for tenths in range(11):
            for counter in (self._counted, self._wins, self._predicted):
                counter(game, f"{tenths / 10:.1f}")
        self._levels(game, "opponent")
        self._ignored(game, "invalid")
        self._targets(game)
        self._party_sizes(game)
        self._presumed(game)

    def begun(self, game: str, encounter: Encounter, presumed: Sequence[Encounter]) -> None:
        if presumed:
            self._presumed(game).inc(sum(each.is_hosted for each in presumed))
        if not encounter.is_hosted:
            return
        if encounter.party_size > 1:
            self._party_sizes(game).observe(encounter.party_size)
        side = "too_hard" if encounter.too_hard else "too_easy"
        self._begun(game, side if encounter.saturated else "no").inc()
        self._levels(game, "opponent").observe(encounter.opponent_level)
        if encounter.ally_level is not None:
            self._levels(game, "ally").observe(encounter.ally_level)

    def ended(self, game: str, request: EndRequest, ended: EndResult, is_steered: bool) -> None:
        if ended.encounter is None or request.result is None:
            self._ignored(game, ended.status.name.lower()).inc()
            return
        if not ended.encounter.is_hosted:
            return
        is_assisted_win = request.result is Result.WON and request.assisted
        self._results(game, "assisted" if is_assisted_win else request.result.name.lower()).inc()
        if ended.score is not None and is_steered:
            chance = f"{ended.encounter.win_chance:.1f}"
            self._counted(game, chance).inc()
            self._wins(game, chance).inc(ended.score)
            self._predicted(game, chance).inc(ended.encounter.win_chance)
            self._targets(game).inc(ended.encounter.target)
