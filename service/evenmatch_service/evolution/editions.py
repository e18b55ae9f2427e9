"""Which definition of the traits each agent was spawned under.

Only genomes are stored, and the same genes give other values after an edit of the traits.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evenmatch_service.game.definition import Species

KEPT_EDITIONS = 8


class Edition(NamedTuple):
    first_serial: int
    """No agent from this one on was spawned under an earlier edition."""
    trait_digests: tuple[int, ...]


def editions_since(editions: Sequence[Edition], serial: int) -> Sequence[Edition]:
    """From the one that this agent was spawned under. Empty if that one is no longer kept."""
    earlier_count = sum(edition.first_serial <= serial for edition in editions)
    return editions[earlier_count - 1 :] if earlier_count else ()


def unedited_traits(editions: Sequence[Edition], species: Species) -> set[str]:
    """Those of today's traits that are the same in all of these, if there are any."""
    return {
        trait
        for trait, digest in zip(species.layout.columns, species.trait_digests, strict=True)
        if editions and all(digest in edition.trait_digests for edition in editions)
    }
