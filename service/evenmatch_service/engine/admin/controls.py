"""The use cases that steer one population or player by hand."""

from __future__ import annotations

from collections.abc import Callable

from evenmatch_service import ids
from evenmatch_service.director.player import Player
from evenmatch_service.engine import limits
from evenmatch_service.engine.admin.comparing import count_deletions
from evenmatch_service.engine.admin.listing import list_page
from evenmatch_service.engine.events import Events, PlayerDeleted, PlayerReset, ProgressDeleted
from evenmatch_service.engine.experiments.participants import delete_row
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.insight.activity import drop_standings
from evenmatch_service.engine.play.encounters import Encounters
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName, Populations, never_spawned
from evenmatch_service.engine.sign_in import free_places, tombstone_key
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.population import Population
from evenmatch_service.game.wording import show
from evenmatch_service.records.games import Tombstone
from evenmatch_service.records.registry import (
    HISTORY_KINDS,
    IDENTITY,
    PLAYER,
    POPULATION,
    TOMBSTONE,
    history_keys,
)
from evenmatch_service.store.contract import Key, Scope, Store, walk
from evenmatch_service.store.decisions import Record, Records, decide_now_or_later


class Controls:
    def __init__(
        self,
        games: Games,
        store: Store,
        records: Records,
        events: Events,
        populations: Populations,
        encounters: Encounters,
    ) -> None:
        self._populations = populations
        self._events = events
        self._games = games
        self._store = store
        self._records = records
        self._encounters = encounters

    async def list_populations(
        self, game: str, species: str, page_size: int, page_token: str
    ) -> tuple[list[tuple[Key, Population | None]], str]:
        """Of every species, unless one is named."""
        self._games.game(game)
        limits.check_id("species", species, required=False)
        scope = Scope(game, kind=POPULATION.name, name=species or None)
        found, token = await list_page(self._store, scope, POPULATION, page_size, page_token)
        if species and not (found or token or page_token):
            # Only now, since a species that the game has dropped can be listed too.
            self._games.species(game, species)
        return found, token

    async def list_players(
        self, game: str, page_size: int, page_token: str
    ) -> tuple[list[tuple[Key, Player | None]], str]:
        self._games.game(game)
        scope = Scope(game, kind=PLAYER.name)
        return await list_page(self._store, scope, PLAYER, page_size, page_token)

    async def freeze_population(self, name: PopulationName, frozen: bool) -> Population:
        self._games.species(name.game, name.species)
        limits.check_id("population", name.population)

        def decide(record: Record[Population]) -> Population:
            if (population := record.state) is None:
                raise never_spawned(name)
            population.freeze(frozen)
            record.save(population)
            return population

        return await self._records.decide(name.key, POPULATION, decide)

    async def reset_population(self, name: PopulationName) -> bool:
        self._games.game(name.game)
        limits.check_id("species", name.species)
        limits.check_id("population", name.population)
        if not (existed := bool(await self._delete([name.key]))):
            # Only now, since a species that the game has dropped can be reset too.
            self._games.species(name.game, name.species)
        return existed

    async def player(self, name: PlayerName) -> Player:
        """This and a reset also work after an edit has removed the director."""
        self._games.game(name.game)
        limits.check_id("player", name.player)
        if player := await self._records.decide(name.key, PLAYER, lambda record: record.state):
            return player
        self._check_player(name)
        return _unknown(name)

    async def freeze_player(self, name: PlayerName, frozen: bool) -> Player:
        def freeze(player: Player) -> None:
            player.frozen = frozen

        self._check_player(name)
        return await self._change_player(name, freeze, _unknown)

    async def pin_player(
        self, name: PlayerName, opponent_level: float | None, ally_level: float | None
    ) -> Player:
        def pin(player: Player) -> None:
            player.pinned_levels = (opponent_level, ally_level)

        self._check_player(name)
        limits.check_fraction("opponent_level", opponent_level)
        limits.check_fraction("ally_level", ally_level)
        if ally_level is not None and not self._games.direction(name.game).ally:
            message = f"ally_level cannot be pinned, since game {show(name.game)} has no ally"
            raise RefusalError(Reason.FIELD_INVALID, message)
        is_unpin = opponent_level is None and ally_level is None
        return await self._change_player(
            name, pin, _unknown if is_unpin else self._encounters.players.newcomer
        )

    async def reset_player(self, name: PlayerName) -> bool:
        self._games.game(name.game)
        limits.check_id("player", name.player)
        if existed := bool(await self._delete_from_director(name)):
            self._events.publish(PlayerReset(*name))
        else:
            self._check_player(name)
        await self._populations.set_evolution_share(*name, 1.0)
        return existed

    async def delete_player(self, name: PlayerName) -> int:
        """Returns how many records there were. A scan also finds species that the game dropped."""
        self._games.game(name.game)
        limits.check_id("player", name.player)
        self._events.publish(PlayerDeleted(*name))
        identity = IDENTITY.key(*name)
        if ids.is_anonymous(name.player):  # Or they would be taken for one whom the store lost.
            await decide_now_or_later(
                self._records, tombstone_key(identity), TOMBSTONE, lambda it: it.save(Tombstone())
            )
        count = await self._delete([identity])
        free_places(self._records, name.game, count)
        count += await self._delete_from_director(name)
        async for keys in walk(self._store, Scope(name.game, name.player)):
            count += await self._delete(keys)
        await self._store.purge()
        return count

    async def _delete_from_director(self, name: PlayerName) -> int:
        (snapshot,) = await self._store.load([name.key])
        if player := PLAYER.read(snapshot):
            drop_standings(self._records, name.game, {player.tag}, player.active_at)
            if player.participation:
                await delete_row(self._records, name.game, player.participation)
        count = await self._delete([name.key])
        if count and player:  # Of two calls at once, only one deletes it.
            self._events.publish(ProgressDeleted(name.game, player.progress))
        return count

    async def _delete(self, keys: list[Key]) -> int:
        """A history goes after its record, so that none is written anew, and is not counted."""
        histories = [key for key in keys if key.kind in HISTORY_KINDS]
        count = await self._store.delete([key for key in keys if key not in histories])
        await self._store.delete([*histories, *history_keys(keys)])
        await count_deletions(self._records, keys[0].game, count)
        return count

    async def _change_player(
        self,
        name: PlayerName,
        change: Callable[[Player], None],
        if_absent: Callable[[PlayerName], Player],
    ) -> Player:
        def decide(record: Record[Player]) -> Player:
            player = record.state or if_absent(name)
            change(player)
            record.save(player)
            return player

        return await self._records.decide(name.key, PLAYER, decide)

    def _check_player(self, name: PlayerName) -> None:
        self._games.direction(name.game)
        limits.check_id("player", name.player)


def _unknown(name: PlayerName) -> Player:
    message = f"player {show(name.player)} has had no encounter in game {show(name.game)}"
    raise RefusalError(Reason.RECORD_NOT_FOUND, message)
