"""Games with a director, and simulated players to play them."""

import copy
import json
import math
from collections import defaultdict
from functools import cache

import numpy as np

from evenmatch_client import Result
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.direction.cohort import Study, soft_margin
from evenmatch_sim.players.direction.play import play

ALLY_WEIGHT = 0.6
HISTORIES = {"fresh": None, "gentle": {"slope": 5}, "steep": {"slope": 18, "squash": soft_margin}}


def directed_game(settings=""):
    return parse_game(f'name = "duel"\n[director]\n{settings}'.encode(), "duel.toml")


def director_of(settings="", seed=0):
    return LocalClient(directed_game(settings), seed)


def script(director, results, player="p", margin=None, **brief):
    """The encounter before each result, and the one after the last."""
    encounters = [director.begin_encounter(player, **brief)]
    for result in results:
        director.end_encounter(player, encounters[-1].id, result, margin=margin)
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


def settle(director, player, encounter, logit, rng, margin=None):
    """Ends an encounter by luck, and returns the true chance that it was won."""
    chance = 1 / (1 + math.exp(-logit))
    result = Result.WON if rng.random() < chance else Result.LOST
    director.end_encounter(player, encounter.id, result, margin=margin)
    return chance


def play_campaign(director, player, difficulties, rng, skill=0.55):
    """The true chance of a win in each round. A content is named after its difficulty."""
    chances = []
    for difficulty in difficulties:
        encounter = director.begin_encounter(player, content=str(difficulty))
        logit = 10 * (skill - encounter.opponent_level) - difficulty
        chances.append(settle(director, player, encounter, logit, rng))
    return np.array(chances)


def director_for(study):
    return LocalClient(parse_game(study.game().encode(), "study.toml"), seed=0)


def director_after(history, ally=False):
    """A fresh game, or one that has learned from 120 simulated players. Each call gives a copy."""
    return copy.deepcopy(_director_after(history, ally))


@cache
def _director_after(history, ally):
    director = director_of("ally = true" if ally else "")
    if HISTORIES[history]:
        play(director, Study(**HISTORIES[history], ally_weight=ALLY_WEIGHT * ally), seed=0)
    return director


def restarted(director, settings):
    """A game with other settings, which starts from what this one has learned."""
    file = json.dumps(export_knowledge(director.model().knowledge, {})).encode()
    text = f'name = "duel"\n[director]\nknowledge = "known.json"\n{settings}'
    return LocalClient(parse_game(text.encode(), "duel.toml", lambda _: file), seed=0)


def play_contents(director, difficulties, rng, player_count, round_count=100, margin=None):
    """Steady simulated players take turns on contents at random, at a slope of 10.

    Returns the mean true chance of a win on each content, over the second half.
    """
    names, chances = list(difficulties), defaultdict(list)
    skills = rng.uniform(0.45, 0.75, player_count)
    for turn in range(round_count):
        for player, skill in enumerate(skills):
            name = names[rng.integers(len(names))]
            encounter = director.begin_encounter(str(player), content=name)
            lead = skill + ALLY_WEIGHT * encounter.ally_level - encounter.opponent_level
            logit = 10 * lead - difficulties[name]
            chance = settle(director, str(player), encounter, logit, rng, margin)
            if turn >= round_count // 2:
                chances[name].append(chance)
    return {name: float(np.mean(chances[name])) for name in names}
