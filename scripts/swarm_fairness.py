"""Measures how fair the swarm game is to simulated players, each on a new install.

    uv run scripts/swarm_fairness.py

Run it after scripts/swarm_knowledge.py, and renew the figures in docs/research/swarm.md.
"""

import random
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from evenmatch_client import Result
from evenmatch_service.cli.game_files import read_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.swarm.browser_game import GAME_FILE, swarm_levels
from evenmatch_sim.swarm.players import SKILLS
from evenmatch_sim.swarm.rounds import play_round
from evenmatch_sim.swarm.shipped import ladder

INSTALL_COUNT = 20
ROUND_COUNT = 20
TRIAL_COUNT = 300
"""The rounds that measure a player's true chance against one pair of rungs."""
SEED = 2
PREDATORS, SWARMS = ladder("predator"), ladder("swarm")


class Played(NamedTuple):
    stated_chance: float
    true_chance: float
    won: bool


def play(seed, skill, predator, swarm):
    return play_round(seed, PREDATORS[predator].brain, SWARMS[swarm].brain, SKILLS[skill])


@cache
def true_chance(skill, predator, swarm):
    return fmean(play(seed, skill, predator, swarm).won for seed in range(TRIAL_COUNT))


def career(game, skill, ally_level, rng):
    service = LocalClient(game, seed=rng.getrandbits(32))
    for _ in range(ROUND_COUNT):
        encounter = service.begin_encounter("player", ally_level=ally_level)
        rungs = encounter.opponent_rung.index, encounter.ally_rung.index
        played = play(rng.getrandbits(32), skill, *rungs)
        result = Result.WON if played.won else Result.LOST
        service.end_encounter("player", encounter.id, result, margin=played.margin)
        yield Played(encounter.win_chance, true_chance(skill, *rungs), played.won)


def describe(careers):
    def chances(rounds):
        played = [each for career in careers for each in career[rounds]]
        stated, true, _ = zip(*played, strict=True)
        return f"{fmean(stated):.2f} / {fmean(true):.2f}"

    retries = [pair for career in careers for pair in pairwise(career) if not pair[0].won]
    harder_count = sum(retry.true_chance < lost.true_chance for lost, retry in retries)
    spells = slice(1), slice(1, 10), slice(10, None)
    return *map(chances, spells), f"{harder_count} of {len(retries)}"


def main():
    game = read_game(GAME_FILE)
    print("Stated / true chance in round 1, 2 to 10 and later; losses that a harder round followed")
    for allies, ally_level in swarm_levels().items():
        for skill in SKILLS:
            rng = random.Random(SEED)
            careers = [list(career(game, skill, ally_level, rng)) for _ in range(INSTALL_COUNT)]
            print(f"{allies:9}{skill:10}", *describe(careers), sep="   ", flush=True)


if __name__ == "__main__":
    main()
