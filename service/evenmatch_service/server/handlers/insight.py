"""The handlers of the InsightService."""

from __future__ import annotations

from dataclasses import dataclass

from evenmatch.v1 import insight_pb2 as pb
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.limits import MAX_PAGE_SIZE
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName
from evenmatch_service.evolution.waves.mix import prices_of
from evenmatch_service.evolution.waves.presence import Presence, mix_of
from evenmatch_service.game.descriptions import Describer, mean_positions
from evenmatch_service.server.access.grants import Grant
from evenmatch_service.server.handlers.contents import campaign_message
from evenmatch_service.server.handlers.messages import (
    capped,
)
from evenmatch_service.server.handlers.overview import director_message
from evenmatch_service.server.handlers.plans import learned_message
from evenmatch_service.server.handlers.players import player_insight
from evenmatch_service.server.handlers.species import (
    account_message,
    family_period,
    mix_messages,
    species_message,
)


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
        presences = {name: Presence(*each.presence) for name, each in activities.items()}
        arms = game.experiment.arms if game.experiment else ()
        return pb.GetGameInsightResponse(
            director=director,
            species=[species_message(n, each, activities[n]) for n, each in game.species.items()],
            mix=mix_messages(mix_of(presences, prices_of(game))),
            authored_arms=[arm for arm in arms if not game.under(arm).adapts],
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
        name = PlayerName(request.game, request.player)
        return player_insight(await self.engine.insight.player(name))

    async def get_population_insight(
        self, request: pb.GetPopulationInsightRequest, grant: Grant
    ) -> pb.GetPopulationInsightResponse:
        name = PopulationName(request.game, request.species, request.population)
        games = self.engine.games
        species = games.species(name.game, name.species)
        population, shares, accounts = await self.engine.insight.population(name)
        evolves = await self.engine.populations.evolves(name.game, name.population)
        is_by_arm = not evolves and games.evolves(name.game)
        describer = Describer(species)
        known = [account.positions for account in accounts if account.positions]
        return pb.GetPopulationInsightResponse(
            frozen=population.frozen,
            periods=map(family_period, shares),
            agents=[account_message(name.species, account, describer) for account in accounts],
            description=pb.Description(
                words=describer.agents(mean_positions(known)), agent_count=len(known)
            ),
            mix=mix_messages(await self.engine.insight.mix(name.game, name.population)),
            as_authored=not evolves,
            authored_arm=games.arm_of(name.game, name.population) if is_by_arm else "",
        )

    async def get_agent(self, request: pb.GetAgentRequest, grant: Grant) -> pb.GetAgentResponse:
        name, account, species = await self.engine.insight.agent(
            request.game,
            request.population,
            request.agent_id,
            allow_forgotten=request.allow_forgotten,
        )
        if account is None:
            return pb.GetAgentResponse()
        return pb.GetAgentResponse(account=account_message(name, account, Describer(species)))
