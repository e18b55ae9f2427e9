"""The use cases that show a designer what the adaptation is doing. None changes anything."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.insight import Estimate, estimate, newcomer_win_chances
from evenmatch_service.director.model import Model
from evenmatch_service.director.player import Player
from evenmatch_service.engine import limits
from evenmatch_service.engine.admin.controls import Controls
from evenmatch_service.engine.campaign.recorder import CampaignRecorder
from evenmatch_service.engine.events import Events
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.insight.activity import ActivityRecorder, in_order
from evenmatch_service.engine.insight.histories import Histories
from evenmatch_service.engine.insight.players import Evolving, evolving_opponents
from evenmatch_service.engine.play.learners import Learners
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName, never_spawned
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution import inspection
from evenmatch_service.evolution.history import CLOSED_AGENTS, History
from evenmatch_service.evolution.inspection import Account, Shares
from evenmatch_service.evolution.population import Population
from evenmatch_service.evolution.waves.mix import prices_of
from evenmatch_service.evolution.waves.presence import Presence, Share, mix_of
from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.wording import show
from evenmatch_service.records.activity import Activity
from evenmatch_service.records.history import PastEncounter
from evenmatch_service.records.registry import ACTIVITY, POPULATION
from evenmatch_service.store.contract import Store
from evenmatch_service.store.decisions import Clock, Record, Records, unless_damaged

_CURVE_LEVELS = [step / 32 for step in range(33)]
_MOST_OPEN_LISTED = 32


class Learned(NamedTuple):
    model: Model
    is_anonymous: bool
    curve: list[tuple[float, float]]
    """Opponent levels, with a newcomer's chance at each."""


class PlayerInsight(NamedTuple):
    player: Player
    model: Model
    skill: Estimate
    evolving: list[Evolving]
    past: list[PastEncounter]


class Insight:
    _activity: ActivityRecorder | None = None
    _campaign: CampaignRecorder | None = None
    _histories: Histories | None = None

    def __init__(
        self,
        games: Games,
        store: Store,
        records: Records,
        learners: Learners,
        controls: Controls,
        clock: Clock,
    ) -> None:
        self._clock = clock
        self._games = games
        self._store = store
        self._records = records
        self._learners = learners
        self._controls = controls

    def listen(self, events: Events) -> list[Callable[[], Coroutine[Any, Any, None]]]:
        """Starts to collect what the console shows. Returns the tasks that store it."""
        self._activity = ActivityRecorder(self._games, self._records, events, self._clock)
        self._campaign = CampaignRecorder(self._games, self._records, events, self._clock)
        self._histories = Histories(self._store, self._records, events)
        return [self._activity.watch, self._campaign.watch, self._histories.watch]

    async def flush(self) -> None:
        if self._activity and self._campaign and self._histories:
            self._activity.flush()
            self._campaign.flush()
            await self._histories.flush()

    async def activities(self, game: Game) -> dict[str, Activity]:
        """By species, and the director's under "". A damaged one is empty."""

        async def activity_of(name: str) -> Activity:
            key = ACTIVITY.key(game.name, name=name)
            activity = await unless_damaged(self._records.peek(key, ACTIVITY, lambda state: state))
            return in_order(activity or Activity(0), self._clock())

        names = ["", *game.species]
        return dict(zip(names, await asyncio.gather(*map(activity_of, names)), strict=True))

    async def model(self, game: str) -> tuple[Model, bool]:
        """From named or anonymous players, whichever have taught more. True means the latter."""
        named, anonymous = (self._learners.of(game, each) for each in (False, True))
        known, taught = await asyncio.gather(named.model(), anonymous.model())
        is_anonymous = taught.knowledge.lesson_count > known.knowledge.lesson_count
        return taught if is_anonymous else known, is_anonymous

    async def learned(self, game: str) -> Learned:
        model, is_anonymous = await self.model(game)
        curve = zip(_CURVE_LEVELS, newcomer_win_chances(model, _CURVE_LEVELS), strict=True)
        return Learned(model, is_anonymous, list(curve))

    async def player(self, name: PlayerName) -> PlayerInsight:
        player = await self._controls.player(name)
        model = await self._learners.model_for(name)
        history = self._histories and await self._histories.read(name.key, player.tag)
        evolving = await evolving_opponents(self._games, self._records, name)
        past = history.encounters if history else []
        return PlayerInsight(player, model, estimate(player.skill, model), evolving, past)

    async def population(
        self, name: PopulationName
    ) -> tuple[Population, list[Shares], list[Account]]:
        species = self._games.species(name.game, name.species)
        if (population := await self._population(name, species)) is None:
            raise never_spawned(name)
        history = await self._history(name, population, species)
        agent_ids = inspection.recent_agent_ids(population, history, _MOST_OPEN_LISTED)
        accounts = map(partial(inspection.account_of, population, history, species), agent_ids)
        shares = inspection.family_shares(population, history)
        return population, shares, list(filter(None, accounts))

    async def mix(self, game: str, population: str) -> dict[str, Share]:
        """Of the population's latest waves. A damaged species counts as absent."""
        served = self._games.game(game)

        async def presence_of(species: str) -> Presence:
            key = PopulationName(game, species, population).key
            tag = await unless_damaged(
                self._records.peek(key, POPULATION, lambda it: it and it.tag)
            )
            history = tag and self._histories and await self._histories.read(key, tag)
            return history.presence if history else Presence()

        prices = prices_of(served)
        presences = await asyncio.gather(*map(presence_of, prices))
        return mix_of(dict(zip(prices, presences, strict=True)), prices)

    async def agent(
        self, game: str, population: str, agent_id: str, *, allow_forgotten: bool = False
    ) -> tuple[str, Account | None, Species]:
        """Every species is searched, so a bug report need not name one."""
        all_species = self._games.game(game).species
        limits.check_id("agent_id", agent_id := agent_id.strip())
        for name, species in all_species.items():
            found = await self._population(PopulationName(game, name, population), species)
            if not found:
                continue
            history = await self._history(PopulationName(game, name, population), found, species)
            if account := inspection.account_of(found, history, species, agent_id):
                return name, account, species
            if ids.recognise(found.secret, agent_id):
                if allow_forgotten:
                    return name, None, species
                message = (
                    f"this {show(name)} is no longer kept: it was never played, or is older than "
                    f"the last {CLOSED_AGENTS} that were scored"
                )
                raise RefusalError(Reason.RECORD_NOT_FOUND, message)
        message = (
            f"no species of population {show(population)} issued {show(agent_id)}. An agent is no "
            "longer known once its species is renamed or removed, or its population is reset or "
            "deleted"
        )
        raise RefusalError(Reason.RECORD_NOT_FOUND, message)

    async def _population(self, name: PopulationName, species: Species) -> Population | None:
        def decide(record: Record[Population]) -> Population | None:
            if record.state:
                record.state.follow(species)
            return record.state

        limits.check_id("population", name.population)
        return await self._records.decide(name.key, POPULATION, decide)

    async def _history(
        self, name: PopulationName, population: Population, species: Species
    ) -> History:
        stored = self._histories and await self._histories.read(name.key, population.tag)
        history: History = stored or History(population.tag, population.layout)
        history.follow(species)
        return history
