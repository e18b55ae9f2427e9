"""The handler of the SyncService."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice

from evenmatch.v1 import sync_pb2 as pb
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.limits import MAX_SPAWN_COUNT
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.sync.plans import Plan
from evenmatch_service.engine.sync.request import MAX_POOLS, Notices, PlayedEncounter, Request
from evenmatch_service.evolution.pools import Pool
from evenmatch_service.game.definition import Game
from evenmatch_service.game.family_names import family_name
from evenmatch_service.game.genes import Layout
from evenmatch_service.server.access.admission import AGENTS_PER_COST, RESULTS_PER_COST, Admission
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.handlers import plans, rules
from evenmatch_service.server.handlers.sync_events import read_request


@dataclass
class SyncHandlers:
    service = pb.DESCRIPTOR.services_by_name["SyncService"]

    engine: Engine
    admission: Admission
    _rules: dict[tuple[str, str], tuple[Game, pb.Rules]] = field(default_factory=dict)
    """By game and arm, each with the game that it was made from."""

    async def sync(self, request: pb.SyncRequest, grant: Grant) -> pb.SyncResponse:
        present, notices = self._present_rules(request.game, request.player), Notices()
        asked, acknowledged = read_request(request, notices)
        news = None if request.rules_version == present.version else present
        if news is not None:
            asked = asked._replace(genome_counts=_with_others(request, present))
        self.admission.charge(grant, _cost(asked))
        name = PlayerName(request.game, request.player)
        game, plan, pools, tickets = await self.engine.syncing.sync(
            name, asked, notices, from_device=grant.role is Role.PLAYER
        )
        response = pb.SyncResponse(
            acknowledged=acknowledged, notices=notices.by_topic, rules=news, tickets=tickets
        )
        if plan:
            _add_plan(response, game, plan, request.brief.content, request.brain_ids)
        for species, pool in pools.items():
            _add_pool(response.pools[species], game.species[species].layout, pool)
        return response

    def _present_rules(self, name: str, player: str) -> pb.Rules:
        games = self.engine.games
        arm = games.arm_of(name, player)
        game, adapts = games.game(name, arm), games.evolves(name, arm)
        known = self._rules.get((name, arm))
        if not (known and known[0] is game and known[1].adapts == adapts):
            known = self._rules[name, arm] = game, rules.rules_message(game, adapts, arm)
        return known[1]


def _with_others(request: pb.SyncRequest, present: pb.Rules) -> Mapping[str, int]:
    counts = dict(request.genome_counts)
    others = (each.name for each in present.species[:MAX_POOLS] if each.name not in counts)
    room = max(MAX_POOLS - len(counts), 0)
    return counts | dict.fromkeys(islice(others, room), request.other_genome_count)


def _cost(asked: Request) -> int:
    """Beyond that of the call and its bytes, which stand for the work of scoring its agents."""
    counts = sorted(min(max(count, 0), MAX_SPAWN_COUNT) for count in asked.genome_counts.values())
    result_count = sum(
        1 + len(each.brief.teammates) if isinstance(each, PlayedEncounter) else RESULTS_PER_COST
        for each in asked.encounters
    )
    species_count = len({agent.species for agent in asked.agents}) + len(asked.reports)
    genome_cost = sum(counts[-MAX_POOLS:]) // AGENTS_PER_COST
    return genome_cost + result_count // RESULTS_PER_COST + max(species_count - 1, 0)


def _add_plan(
    response: pb.SyncResponse, game: Game, plan: Plan, content: str, brain_ids: Collection[str]
) -> None:
    assert game.director
    response.model.CopyFrom(plans.model_message(plan.model, game.director))
    response.standing.CopyFrom(plans.standing_message(plan))
    if plan.difficulty:
        response.content.CopyFrom(rules.content_message(game, content))
        response.content.difficulty.CopyFrom(plans.difficulty_message(plan.difficulty))
        response.content.losses_in_a_row = plan.losses_in_a_row
    if quote := plan.quote:
        levels = response.levels
        levels.opponent_level, levels.ally_level = quote.opponent_level, quote.ally_level or 0.0
        levels.win_chance, levels.saturated = quote.win_chance, quote.saturated
        ladders = game.director.ladders
        all_ids = [each for ladder in ladders.values() for each in ladder.brain_ids]
        for axis, ladder in ladders.items():
            place = ladder.place(getattr(levels, f"{axis}_level"))
            # Rungs that behave alike share an id, which then does not say which the device has.
            if place.brain_id not in brain_ids or all_ids.count(place.brain_id) > 1:
                response.rungs.append(rules.rung_message(axis, ladder, place.index))


def _add_pool(message: pb.Pool, layout: Layout, pool: Pool) -> None:
    genomes = rules.genome_messages(layout, pool.genomes, message.genomes.add)
    keys = layout.family_keys(pool.genomes)
    for genome, genome_id, key in zip(genomes, pool.ids, keys, strict=True):
        genome.id, genome.family = genome_id, family_name(layout, key)
    message.centre.update(rules.centre_of(layout, pool.fittest))
