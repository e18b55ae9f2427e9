"""An `Evolution` that plays through Sync, as a game client with a pool of genomes does."""

import asyncio

from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.sync.request import MAX_EVENTS, Notices, Request, ScoredAgent
from evenmatch_service.evolution.outcomes import Fate
from evenmatch_service.game.expression import express


class Synced:
    """It calls after every `batch_size` deaths, and when its pool has run out."""

    def __init__(self, game, seed, runner: asyncio.Runner, batch_size=12, pool_size=16):
        self.engine = Engine(game, seed=seed)
        self._game, self._runner = game, runner
        self._batch_size, self._pool_size = batch_size, pool_size
        self._player, self._number, self._spawn_count = "", 0, 0

    def spawn(self, species, population, count=1, level=None):
        if population != self._player:
            self._player, self._pool, self._outbox, self._living = population, [], [], {}
        agents = []
        for left in range(count, 0, -1):
            if not self._pool:
                self._sync(species, left)
            genome_id, genome = self._pool.pop(0)
            self._spawn_count += 1
            self._living[genome_id] = genome, level, self._spawn_count
            agents += express(self._game.species[species], genome[None], [genome_id], level)
        return agents

    def report(self, species, population, outcomes):
        layout = self._game.species[species].layout
        for outcome in outcomes:
            genome, level, born = self._living.pop(outcome.agent_id)
            genes = dict(zip(layout.columns, genome.tolist(), strict=True))
            choices = {name: options[int(genes.pop(name))] for name, options in layout.choices}
            self._number += 1
            named = self._number, "", species, outcome.agent_id, genes, choices
            age = self._spawn_count - born
            scored = level, Fate.DIED, outcome.stats, age, self._spawn_count
            self._outbox.append(ScoredAgent(*named, *scored))
        while len(self._outbox) >= self._batch_size:
            self._sync(species, 0)

    def _sync(self, species, wanted):
        agents, self._outbox = self._outbox[:MAX_EVENTS], self._outbox[MAX_EVENTS:]
        counts = {species: min(max(wanted, self._pool_size), 256)}
        request, notices = Request("d", agents=agents, genome_counts=counts), Notices()
        name = PlayerName(self._game.name, self._player)
        pool = self._runner.run(self.engine.syncing.sync(name, request, notices)).pools[species]
        assert not notices.by_topic
        self._pool = list(zip(pool.ids, pool.genomes, strict=True))
