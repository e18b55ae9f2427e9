"""Each kind of prey favours one type of predator. No seed here was used to choose the constants.

With `-s`, these print the figures in docs/research/arena.md.
"""

import random
from functools import partial

import numpy as np
import pytest

from evenmatch_sim.arena.loop import play
from evenmatch_sim.arena.rules import LARGE, SMALL, Scenario, Size
from tests.simulator.random_evolution import GENES, RandomEvolution

LEAST_ADVANTAGE_SD = 0.4
SEED = 810_000

# Where a steady-state GA left the six genes after Health/Attack, against each kind of prey.
EVOLVED = {
    Scenario.PASSIVE: (0.4, 0.8, 0.75, 0.6, 0.4, 0.7),
    Scenario.AGGRESSIVE: (0.3, 0.2, 0.85, 0.7, 0.4, 0.4),
}

each_prey = pytest.mark.parametrize("prey", [Scenario.PASSIVE, Scenario.AGGRESSIVE])


def expected_types_advantage(
    evolution: RandomEvolution, prey: Scenario, size: Size, death_count: int, seed: int
) -> float:
    history = play(evolution, prey, death_count=death_count, seed=seed, size=size, batch=50)
    # The first deaths are of the short-lived only, so they are left out.
    advantage = history.attack_advantage(start=2 * size.predator_count)
    return advantage if prey == Scenario.PASSIVE else -advantage


@each_prey
@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["small", "large"])
def test_prey_favour_the_expected_type_among_random_genomes(prey: Scenario, size: Size) -> None:
    advantages = [
        expected_types_advantage(RandomEvolution(seed), prey, size, 2000, seed)
        for seed in range(SEED, SEED + 3)
    ]
    print(f"\nrandom, {size.predator_count} predators, {prey} prey: {np.mean(advantages):.2f} sd")
    assert min(advantages) >= LEAST_ADVANTAGE_SD


def evolved_genes(bred_on: Scenario, attack_rate: float, rng: random.Random) -> dict[str, float]:
    health = rng.uniform(0, 0.5) if rng.random() < attack_rate else rng.uniform(0.5, 1)
    return dict(zip(GENES, (health, *EVOLVED[bred_on]), strict=True))


@each_prey
@pytest.mark.parametrize("bred_on", EVOLVED)
@pytest.mark.parametrize("attack_rate", [0.2, 0.8])
def test_advantage_holds_whichever_type_is_common(
    prey: Scenario, bred_on: Scenario, attack_rate: float
) -> None:
    evolution = RandomEvolution(SEED, draw=partial(evolved_genes, bred_on, attack_rate))
    advantage = expected_types_advantage(evolution, prey, SMALL, 2000, SEED)
    print(f"\nbred on {bred_on}, {attack_rate:.0%} Attack, {prey} prey: {advantage:.2f} sd")
    assert advantage >= LEAST_ADVANTAGE_SD
