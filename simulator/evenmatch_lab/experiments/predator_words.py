"""Describes the arena's predators in the service's words."""

from collections.abc import Mapping
from functools import cache

from evenmatch_service.engine.games.sources import define_file
from evenmatch_service.game.descriptions import Describer
from evenmatch_sim.arena import GAME_FILE, SPECIES


def predator_words(family_shares: Mapping[str, float]) -> str:
    return _describer().families(family_shares) or "of all kinds"


@cache
def _describer() -> Describer:
    return Describer(define_file(GAME_FILE).game.species[SPECIES])
