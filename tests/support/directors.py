"""Games with a director, and simulated players to play them."""

import math

from evenmatch_client import Result
from evenmatch_service.cli.in_process import InProcess
from evenmatch_service.game.parsing import parse_game


def directed_game(settings=""):
    return parse_game(f'name = "duel"\n[director]\n{settings}'.encode(), "duel.toml")


def director_of(settings="", seed=0):
    return InProcess(directed_game(settings), seed)


def script(director, results, player="p", **brief):
    """The encounter before each result, and the one after the last."""
    encounters = [director.begin_encounter(player, **brief)]
    for result in results:
        director.end_encounter(player, encounters[-1].id, result)
        encounters.append(director.begin_encounter(player, **brief))
    return encounters


def true_chance(skill, encounter, slope=10):
    return 1 / (1 + math.exp(-slope * (skill - encounter.opponent_level)))


def play_round(director, player, skill, rng, **brief):
    """Returns the encounter, and the simulated player's true chance of winning it."""
    encounter = director.begin_encounter(player, **brief)
    chance = true_chance(skill, encounter)
    director.end_encounter(
        player, encounter.id, Result.WON if rng.random() < chance else Result.LOST
    )
    return encounter, chance
