"""The record through which a species' populations give newcomers a head start."""

from __future__ import annotations

from evenmatch_service.errors import RefusalError
from evenmatch_service.evolution.adaptive.sharing import Shared
from evenmatch_service.evolution.config import EvolutionConfig
from evenmatch_service.evolution.population import Contribution
from evenmatch_service.evolution.selection import Prior
from evenmatch_service.game.genes import Layout
from evenmatch_service.records.registry import ANONYMOUS_SHARED, SHARED
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Record, Records

ANONYMOUS_CONFIDENCE = 0.5
"""Anonymous players, however many agree, are believed this far at most."""


class Sharing:
    """For one population. Anonymous players share in a record that only they read."""

    def __init__(
        self,
        records: Records,
        game: str,
        species: str,
        layout: Layout,
        anonymous: bool,
        config: EvolutionConfig,
    ) -> None:
        self._records = records
        self._common_key = SHARED.key(game, name=species)
        self._key = (ANONYMOUS_SHARED if anonymous else SHARED).key(game, name=species)
        self._layout = layout
        self._config = config

    async def prior(self) -> Prior | None:
        """None if there is nothing to go on. Trouble with these records only means a cold start."""
        prior = await self._prior_at(self._common_key)
        if prior or self._key == self._common_key:
            return prior
        prior = await self._prior_at(self._key)
        return prior and Prior(prior.coefficients, prior.confidence * ANONYMOUS_CONFIDENCE)

    def contribute(self, contribution: Contribution) -> None:
        def decide(record: Record[tuple[Layout, Shared]]) -> None:
            shared = self._shared(record.state)
            shared.add(*contribution, self._config)
            record.save((self._layout, shared))

        self._records.decide_later(self._key, SHARED, decide)

    async def _prior_at(self, key: Key) -> Prior | None:
        try:
            return await self._records.peek(
                key, SHARED, lambda state: self._shared(state).prior(self._layout, self._config)
            )
        except RefusalError:
            return None

    def _shared(self, state: tuple[Layout, Shared] | None) -> Shared:
        layout, shared = state or (self._layout, Shared.empty(self._layout))
        return shared if layout == self._layout else shared.inherit(self._layout, layout)
