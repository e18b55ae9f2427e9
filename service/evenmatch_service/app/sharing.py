"""The record through which a species' populations give newcomers a head start."""

from __future__ import annotations

from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.records import Codec, Record, Records
from evenmatch_service.evolution.adaptive import Prior
from evenmatch_service.evolution.population import Contribution
from evenmatch_service.evolution.sharing import Shared
from evenmatch_service.game.genes import Layout
from evenmatch_service.store.contract import NOBODY, Key
from evenmatch_service.store.evolution_format import decode_shared, encode_shared

_SHARED = Codec(encode_shared, decode_shared)


class Sharing:
    def __init__(self, records: Records, game: str, species: str, layout: Layout) -> None:
        self._records = records
        self._key = Key(game, NOBODY, "shared", species)
        self._layout = layout

    async def prior(self) -> Prior | None:
        """None if there is nothing to go on. Trouble with this record only means a cold start."""
        try:
            return await self._records.peek(
                self._key, _SHARED, lambda state: self._shared(state).prior(self._layout)
            )
        except RefusalError as refusal:
            if refusal.reason is Reason.STORE_UNAVAILABLE:
                raise
            return None

    def contribute(self, contribution: Contribution) -> None:
        def decide(record: Record[tuple[Layout, Shared]]) -> None:
            shared = self._shared(record.state)
            shared.fold(*contribution)
            record.save((self._layout, shared))

        self._records.decide_later(self._key, _SHARED, decide)

    def _shared(self, state: tuple[Layout, Shared] | None) -> Shared:
        layout, shared = state or (self._layout, Shared.empty(self._layout))
        return shared if layout == self._layout else shared.inherit(self._layout, layout)
