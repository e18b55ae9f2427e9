"""What a device is told of the director, so that it can carry on alone. It changes nothing."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_service.director.content import Rating
from evenmatch_service.director.context import gather
from evenmatch_service.director.encounter import Brief, Encounter
from evenmatch_service.director.insight import content_difficulty
from evenmatch_service.director.model import Model
from evenmatch_service.director.player import Player
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.briefs import check_brief
from evenmatch_service.engine.play.encounters import Encounters, Setting
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.sync.request import Notices
from evenmatch_service.game.contents import is_content_name


class Belief(NamedTuple):
    mean: float
    variance: float


class Plan(NamedTuple):
    model: Model
    player: Player
    """A copy, only to be read."""
    skills: dict[int, Belief]
    """By party size."""
    difficulty: Belief | None = None
    """Of the brief's content, in logits, as this player finds it."""
    losses_in_a_row: int = 0
    quote: Encounter | None = None


async def plan_for(
    games: Games,
    encounters: Encounters,
    name: PlayerName,
    player: Player,
    brief: Brief | None,
    notices: Notices,
    from_device: bool,
) -> Plan:
    """`player` is a copy, on which the encounter is begun."""
    members: dict[PlayerName, Player | None] = {}
    good = None
    with notices.instead_of_refusal("brief", "the service gave no levels"):
        if brief:
            direction = games.direction(name.game)
            brief = notices.without_unknown_conditions(brief, direction)
            check_brief(brief, direction)
            if brief.teammates:
                members = await encounters.players.party(name, brief.teammates, from_device)
        good = brief
    content = brief.content if brief and is_content_name(brief.content) else ""
    teammates = [member.player for member in members][1:]
    setting = await encounters.setting(name, good or Brief(content), teammates)
    opening, model = setting.opening, setting.model

    party = encounters.gather(members, setting) if members else None
    if good:
        player.presume_losses(opening, model)
    plan = _alone(player, setting)
    if party:
        odds = gather(party.members, {}, {}, model).odds
        plan.skills[len(members)] = Belief(odds.strength, odds.strength_variance / model.slope**2)
    quote = player.begin(opening, model, setting.rating_for(player), party) if good else None
    return plan._replace(quote=quote)


def newcomer_plan(model: Model) -> Plan:
    skill = Belief(model.newcomer_mean, model.newcomer_sd**2)
    return Plan(model, Player.new(b"", 0), {1: skill})


def newcomer_difficulty(rating: Rating, model: Model) -> Belief:
    """Of a content, at the first try of a player who may have come from any other."""
    mean, variance = content_difficulty(rating, model)
    return Belief(mean + model.first_try_cost, variance + model.offset_sd**2)


def _alone(player: Player, setting: Setting) -> Plan:
    opening, model = setting.opening._replace(roster=0), setting.model
    odds = player.outlook(opening, model, setting.rating_for(player), in_party=False).odds
    skill = Belief(odds.strength + player.skill.hold, odds.strength_variance / model.slope**2)
    if odds.meeting is None:
        return Plan(model, player, {1: skill})
    mean, variance = model.slope * odds.strength - odds.lead, odds.variance - odds.strength_variance
    losses = odds.meeting.offset.losses_in_a_row
    return Plan(model, player, {1: skill}, Belief(mean, variance), losses)
