"""Simulated players who take turns for ever, and change their style now and then."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_sim.arena.bot_loop import BotLoop, PlayedEncounter, Service
from evenmatch_sim.arena.bots import SKILLS, Bot, Style

SEASON_ENCOUNTERS = 150
"""Each player's encounters between two changes: enough for its predators to catch up."""


class Member(NamedTuple):
    player: str
    skill: float
    loyalty: Style | None
    """The style that it never leaves. Without one, it follows the fashion."""


# Most change together. If each kept its own time, the traits' averages would hardly move.
MEMBERS = (
    *(Member(f"crowd-{name}-{n}", skill, None) for n in (1, 2) for name, skill in SKILLS.items()),
    *(Member(f"crowd-{style}", SKILLS["average"], style) for style in Style),
)
SEASON_TURNS = SEASON_ENCOUNTERS * len(MEMBERS)


def fashion(turn: int) -> Style:
    return list(Style)[turn // SEASON_TURNS % len(Style)]


def play_turn(service: Service, turn: int, seed: int) -> PlayedEncounter:
    """One player's encounter, with both loops. Turns count from 0, and one may be skipped."""
    member = MEMBERS[turn % len(MEMBERS)]
    bot = Bot(member.skill, member.loyalty or fashion(turn))
    return BotLoop(service, member.player, bot, (seed, turn)).play_directed()
