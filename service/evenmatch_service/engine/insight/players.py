"""What the console shows of one player, beyond their record and their history."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from evenmatch_service.director.encounter import Brief, Encounter
from evenmatch_service.director.mix import UNNAMED
from evenmatch_service.director.player import Player
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.encounters import Encounters
from evenmatch_service.engine.play.players import PlayerName, copy_of
from evenmatch_service.records.registry import POPULATION
from evenmatch_service.store.decisions import Records, unless_damaged

_NEW_CONTENT = "\0new"
"""No game plays it, so nothing is ever known of it."""


class Evolving(NamedTuple):
    species: str
    scored_count: int


async def next_encounter(encounters: Encounters, name: PlayerName, stored: Player) -> Encounter:
    """Begins one on a copy, so that it is chosen just as the real one will be."""
    content = "" if stored.skill.content == UNNAMED else _NEW_CONTENT
    setting = await encounters.setting(name, Brief(content), [])
    player = copy_of(stored)
    assert player
    player.presume_losses(setting.opening, setting.model)
    return player.begin(setting.opening, setting.model, setting.rating_for(player))


async def evolving_opponents(games: Games, records: Records, name: PlayerName) -> list[Evolving]:
    if not games.evolves(name.game, games.arm_of(*name)):
        return []

    async def scored_count(species: str) -> int:
        key = POPULATION.key(*name, species)
        population = await unless_damaged(records.peek(key, POPULATION, lambda state: state))
        return population.scored_count if population else 0

    every = games.game(name.game).species
    opponents = [key for key, species in every.items() if species.follows == "opponent"]
    return list(map(Evolving, opponents, await asyncio.gather(*map(scored_count, opponents))))
