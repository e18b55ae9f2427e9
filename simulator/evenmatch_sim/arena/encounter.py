"""One encounter: a bot against a pack of predators, with no prey. It knows nothing of levels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_sim.arena.bots import Bot, Style
from evenmatch_sim.arena.kernels import Condition
from evenmatch_sim.arena.rules import ENCOUNTER_RULES, SMALL, EncounterRules, Size
from evenmatch_sim.arena.state import PREY, TRAITS
from evenmatch_sim.arena.world import World


class Ending(NamedTuple):
    won: bool
    """The bot killed the whole pack, or was alive when the time ran out."""
    margin: float
    """In [0, 1]. For a win, the bot's share of health left. For a loss, how far it was from the
    nearer way of winning: the share left of the pack's health, or of the time."""
    survived: list[bool]
    """For each predator, as is `stats`."""
    stats: list[dict[str, float]]


def meet(
    bot: Bot,
    pack: Sequence[Mapping[str, float]],
    seed: int,
    terms: EncounterRules = ENCOUNTER_RULES,
) -> Ending:
    """The bot starts in the middle, and each predator, given by its traits, at a random point."""
    size = Size(predator_count=len(pack), prey_count=0, area_km2=terms.area_km2)
    world = World(size, aggressive=False, seed=seed)
    for slot, traits in enumerate(pack):
        world.add(slot, traits)
    player = np.zeros(1, PREY)
    player["is_player"], player["aggressive"] = True, bot.style is Style.FIGHTER
    player["skill"], player["hit_points"] = bot.skill, terms.bot_health
    player["x_m"] = player["y_m"] = size.side_m / 2
    world.play_out(player, terms)

    predators = world.predators
    alive = predators["condition"] == Condition.ALIVE
    health_share = player["hit_points"].item() / terms.bot_health
    won = health_share > 0
    if won:
        margin = health_share
    else:
        pack_share = predators["hit_points"][alive].sum() / (predators["health"].sum() or 1)
        margin = min(float(pack_share), max(1 - world.time_s / terms.duration_s, 0))
    stats = [
        world.stats(slot) | {"player_kills": kills}
        for slot, kills in enumerate(predators["player_kills"].tolist())
    ]
    return Ending(won, margin, alive.tolist(), stats)


def warm_up() -> None:
    """Compiles all of the arena's kernels, or loads them from numba's cache."""
    World(SMALL, aggressive=False, seed=0).advance()
    meet(Bot(0.5, Style.FIGHTER), [dict.fromkeys(TRAITS, 1.0)], seed=0)
