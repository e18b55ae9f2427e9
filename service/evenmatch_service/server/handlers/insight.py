"""The handlers of the InsightService."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evenmatch.v1 import difficulty_pb2
from evenmatch.v1 import insight_pb2 as pb
from evenmatch_service.director.insight import Estimate
from evenmatch_service.director.model import Model
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.limits import MAX_PAGE_SIZE
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName
from evenmatch_service.evolution.inspection import Account
from evenmatch_service.game.definition import Species
from evenmatch_service.game.family_names import family_parts
from evenmatch_service.records.activity import Activity, Period, option_key
from evenmatch_service.records.history import PastEncounter
from evenmatch_service.server.access.grants import Grant
from evenmatch_service.server.handlers.contents import campaign_message
from evenmatch_service.server.handlers.messages import (
    agent_message,
    capped,
    named_values,
    timestamp,
)
from evenmatch_service.server.handlers.overview import director_message
from evenmatch_service.server.handlers.plans import learned_message


@dataclass
class InsightHandlers:
    service = pb.DESCRIPTOR.services_by_name["InsightService"]

    engine: Engine

    async def get_game_insight(
        self, request: pb.GetGameInsightRequest, grant: Grant
    ) -> pb.GetGameInsightResponse:
        game = self.engine.games.game(request.game)
        activities = await self.engine.insight.activities(game)
        director = None
        if game.director:
            director = await director_message(self.engine, game.name, activities[""])
        return pb.GetGameInsightResponse(
            director=director,
            species=[_species(name, each, activities[name]) for name, each in game.species.items()],
        )

    async def get_campaign(
        self, request: pb.GetCampaignRequest, grant: Grant
    ) -> pb.GetCampaignResponse:
        return await campaign_message(self.engine.contents, request)

    async def get_fallback(
        self, request: pb.GetFallbackRequest, grant: Grant
    ) -> pb.GetFallbackResponse:
        direction = self.engine.games.direction(request.game)
        found, token = await self.engine.contents.page(
            request.game, MAX_PAGE_SIZE, request.page_token
        )
        ratings = {name: summary.rating for name, summary in found.items() if summary}
        model, _ = await self.engine.insight.model(request.game)
        return pb.GetFallbackResponse(
            fallback=learned_message(direction, model, ratings),
            encounter_count=capped(model.knowledge.lesson_count),
            next_page_token=token,
        )

    async def get_player_insight(
        self, request: pb.GetPlayerInsightRequest, grant: Grant
    ) -> pb.GetPlayerInsightResponse:
        model, skill, encounters = await self.engine.insight.player(
            PlayerName(request.game, request.player)
        )
        return pb.GetPlayerInsightResponse(
            skill=_skill(skill, model),
            encounters=[_past_encounter(r, model) for r in encounters],
        )

    async def get_population_insight(
        self, request: pb.GetPopulationInsightRequest, grant: Grant
    ) -> pb.GetPopulationInsightResponse:
        name = PopulationName(request.game, request.species, request.population)
        population, shares, accounts = await self.engine.insight.population(name)
        periods = [
            pb.FamilyPeriod(
                last_spawn=capped(period.last_spawn),
                spawn_count=period.spawn_count,
                shares=named_values({f: n / period.spawn_count for f, n in period.counts.items()}),
            )
            for period in shares
        ]
        return pb.GetPopulationInsightResponse(
            frozen=population.frozen,
            periods=periods,
            agents=[_account(name.species, account) for account in accounts],
        )

    async def get_agent(self, request: pb.GetAgentRequest, grant: Grant) -> pb.GetAgentResponse:
        found = await self.engine.insight.agent(request.game, request.population, request.agent_id)
        return pb.GetAgentResponse(account=_account(*found))


def _species(name: str, species: Species, activity: Activity) -> pb.SpeciesInsight:
    def trend(key: str, trait: str, option: str, even: float) -> pb.TraitInsight:
        periods = [
            pb.TraitPeriod(
                end_time=timestamp(int(period.ended_at)),
                agent_count=capped(period.count),
                position=period.totals[key] / period.count,
            )
            for period in comparable[trait]
        ]
        return pb.TraitInsight(
            name=trait,
            option=option,
            range=species.traits[trait].range,
            rivals=[rival for rival in groups.get(trait, ()) if rival != trait],
            even_position=even,
            periods=periods,
            scale=() if option else species.traits[trait].scale,
        )

    groups = {trait: group for group in species.trade_offs for trait in group}
    comparable = {
        trait: [p for p in activity.periods if _is_comparable(p, trait, each.choices or (), groups)]
        for trait, each in species.traits.items()
    }
    traits = []
    for trait, definition in species.traits.items():
        if options := definition.choices:
            traits += [trend(option_key(trait, o), trait, o, 1 / len(options)) for o in options]
        else:
            traits.append(
                trend(trait, trait, "", 1 / len(groups[trait]) if trait in groups else 0.5)
            )
    parts = [
        pb.FamilyPart(name=part, codes=[pb.FamilyCode(code=c, meaning=m) for c, m in codes])
        for part, codes in family_parts(species.layout, species.traits)
    ]
    return pb.SpeciesInsight(
        name=name,
        selection=species.selection,
        stats=species.fitness,
        traits=traits,
        family_parts=parts,
        follows_ally=species.follows == "ally",
    )


def _is_comparable(
    period: Period, trait: str, options: Sequence[str], groups: Mapping[str, Sequence[str]]
) -> bool:
    """Whether the trait had today's options or rivals. A share among others is not a lead now."""
    if options:
        prefix = option_key(trait, "")
        had = {key.removeprefix(prefix) for key in period.totals if key.startswith(prefix)}
        return had == set(options)
    if trait not in groups:
        return trait in period.totals
    budget = sum(period.totals.get(each, math.nan) for each in groups[trait])
    return math.isclose(budget, period.count, rel_tol=1e-3)


def _skill(skill: Estimate, model: Model) -> pb.Skill:
    low, middle, high = skill.as_levels(model)
    return pb.Skill(level=middle, low_level=low, high_level=high)


def _past_encounter(played: PastEncounter, model: Model) -> pb.PastEncounter:
    return pb.PastEncounter(
        end_time=timestamp(played.ended_at),
        content=played.content,
        opponent_level=played.opponent_level,
        ally_level=_unless_nan(played.ally_level),
        win_chance=played.win_chance,
        target_win_rate=played.target,
        result=difficulty_pb2.Result.ValueType(played.result),
        assisted=played.assisted,
        counted=played.counted,
        skill=_skill(Estimate(played.skill_mean, played.skill_sd), model),
        score=_unless_nan(played.score),
        counted_as=_unless_nan(played.counted_as),
        party_size=played.party_size,
    )


def _unless_nan(number: float) -> float | None:
    return None if math.isnan(number) else number


def _account(species: str, account: Account) -> pb.AgentAccount:
    return pb.AgentAccount(
        species=species,
        agent=agent_message(account.agent._replace(species=species)),
        spawn_number=capped(account.serial + 1),
        fate=difficulty_pb2.Fate.ValueType(account.fate),
        level=account.level,
        odds=account.odds,
        fitness=account.fitness,
    )
