"""The use cases that show a designer what the adaptation is doing. None changes anything."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.app import limits
from evenmatch_service.app.controls import Controls
from evenmatch_service.app.encounters import Encounters, PlayerName
from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.games import Games
from evenmatch_service.app.populations import POPULATION, PopulationName, never_spawned
from evenmatch_service.app.pulse import PULSE, in_order
from evenmatch_service.app.records import Clock, Record, Records
from evenmatch_service.director.choice import newcomer_win_chances
from evenmatch_service.director.comparison import Extra, compare
from evenmatch_service.director.history import Estimate, PastEncounter, estimate
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.evolution import inspection
from evenmatch_service.evolution.history import CLOSED_AGENTS
from evenmatch_service.evolution.inspection import Account, Shares
from evenmatch_service.evolution.population import Population
from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.wording import show
from evenmatch_service.store.pulse_format import Pulse, pulse_key

_CURVE_LEVELS = [step / 32 for step in range(33)]
_MOST_OPEN_LISTED = 32


class Learned(NamedTuple):
    knowledge: Knowledge
    is_anonymous: bool
    curve: list[tuple[float, float]]
    """Opponent levels, with a newcomer's chance at each."""
    contents: dict[str, Extra]


class Insight:
    def __init__(
        self,
        games: Games,
        records: Records,
        encounters: Encounters,
        controls: Controls,
        clock: Clock,
    ) -> None:
        self._clock = clock
        self._games = games
        self._records = records
        self._encounters = encounters
        self._controls = controls

    async def pulses(self, game: Game) -> dict[str, Pulse]:
        """By species, and the director's under "". A damaged one is empty."""

        async def pulse_of(name: str) -> Pulse:
            try:
                key = pulse_key(game.name, name)
                pulse = await self._records.peek(key, PULSE, lambda state: state or Pulse(0))
                return in_order(pulse, self._clock())
            except RefusalError as refusal:
                if refusal.reason is not Reason.RECORD_UNREADABLE:
                    raise
                return Pulse(0)

        names = ["", *game.species]
        return dict(zip(names, await asyncio.gather(*map(pulse_of, names)), strict=True))

    async def learned(self, game: str, pulse: Pulse) -> Learned:
        """From named or anonymous players, whichever have taught more."""
        named, anonymous = (self._encounters.learning(game, each) for each in (False, True))
        known, taught = await asyncio.gather(named.knowledge(), anonymous.knowledge())
        is_anonymous = taught.lesson_count > known.lesson_count
        learning, knowledge = (anonymous, taught) if is_anonymous else (named, known)
        names = list(filter(None, pulse.contents))
        contents = await asyncio.gather(*(learning.content(name, knowledge) for name in names))
        counts = {name: played for name, (played, _) in pulse.contents.items()}
        extras = compare(knowledge, dict(zip(names, contents, strict=True)), counts)
        curve = zip(_CURVE_LEVELS, newcomer_win_chances(knowledge, _CURVE_LEVELS), strict=True)
        return Learned(knowledge, is_anonymous, list(curve), extras)

    async def player(self, name: PlayerName) -> tuple[Knowledge, Estimate, list[PastEncounter]]:
        player = await self._controls.player(name)
        learning = self._encounters.learning(name.game, ids.is_anonymous(name.player))
        knowledge = await learning.knowledge()
        return (
            knowledge,
            estimate(player.skill, knowledge),
            list(map(PastEncounter.unpack, player.past_encounters)),
        )

    async def population(
        self, name: PopulationName
    ) -> tuple[Population, list[Shares], list[Account]]:
        species = self._games.species(name.game, name.species)
        if (population := await self._population(name, species)) is None:
            raise never_spawned(name)
        agent_ids = inspection.recent_agent_ids(population, _MOST_OPEN_LISTED)
        accounts = map(partial(inspection.account_of, population, species), agent_ids)
        return population, inspection.family_shares(population), list(filter(None, accounts))

    async def agent(self, game: str, population: str, agent_id: str) -> tuple[str, Account]:
        """An id says which population issued it, so a bug report need not name the species."""
        all_species = self._games.game(game).species
        limits.check_id("agent_id", agent_id := agent_id.strip())
        message = f"no species of population {show(population)} issued {show(agent_id)}"
        for name, species in all_species.items():
            found = await self._population(PopulationName(game, name, population), species)
            if found and ids.recognise(found.secret, agent_id):
                if account := inspection.account_of(found, species, agent_id):
                    return name, account
                message = (
                    f"this {show(name)} is no longer kept: it was never played, or is older than "
                    f"the last {CLOSED_AGENTS} that were scored"
                )
        raise RefusalError(Reason.RECORD_NOT_FOUND, message)

    async def _population(self, name: PopulationName, species: Species) -> Population | None:
        def decide(record: Record[Population]) -> Population | None:
            if record.state:
                record.state.follow(species)
            return record.state

        limits.check_id("population", name.population)
        return await self._records.decide(name.key, POPULATION, decide)
