"""The mechanics, one at a time, in staged scenes."""

import math

import numpy as np
import pytest

from evenmatch_sim.arena.kernels import NOBODY, Branch, Condition
from evenmatch_sim.arena.rules import RULES, SMALL, Rules, Size
from evenmatch_sim.arena.world import World
from tests.simulator.random_evolution import GENES, traits_of

AVERAGE = traits_of(dict.fromkeys(GENES, 0.5))
STEP_S = RULES.step_s


def scene(
    prey_gap_m: float | None, *, aggressive: bool = False, rules: Rules = RULES, **traits: float
) -> World:
    """One predator in the middle, one prey to its east (or none), and an empty slot."""
    size = Size(predator_count=2, prey_count=0 if prey_gap_m is None else 1, area_km2=1)
    world = World(size, aggressive=aggressive, seed=1, rules=rules)
    world.add(0, {**AVERAGE, **traits})
    world.predators["x_m"], world.predators["y_m"] = 500, 500
    world.prey["x_m"], world.prey["y_m"] = 500 + (prey_gap_m or 0), 500
    return world


def step(world: World, slot: int = 0) -> Branch:
    world.advance(STEP_S)
    return Branch(world.predators["branch"][slot])


def test_gives_up_when_patience_runs_out_and_then_ignores_prey() -> None:
    world = scene(150, patience_s=2)
    assert [step(world) for _ in range(7)] == [Branch.CHASE] * 5 + [Branch.GIVE_UP, Branch.WANDER]
    world.advance(RULES.disinterest_s)
    assert step(world) == Branch.CHASE


def test_gives_up_when_prey_gets_beyond_aggressiveness() -> None:
    world = scene(50, aggressiveness_m=55, rules=RULES._replace(prey_flee_mps=40.0))
    assert [step(world), step(world)] == [Branch.CHASE, Branch.GIVE_UP]


@pytest.mark.parametrize(("reach_m", "branch"), [(201, Branch.CHASE), (199, Branch.WANDER)])
def test_chases_only_prey_within_aggressiveness(reach_m: float, branch: Branch) -> None:
    assert step(scene(200, aggressiveness_m=reach_m)) == branch


def test_hits_once_a_second_for_its_attack() -> None:
    world = scene(1, attack=9)
    world.advance(3)
    assert world.stats(0)["damage_dealt"] == 27


def test_a_kill_feeds_the_predator_and_the_prey_returns() -> None:
    world = scene(1, attack=RULES.prey_health, hunger=1000, metabolism=0)
    world.predators["energy"][0] = 10
    step(world)
    assert world.stats(0)["prey_kills"] == 1
    assert world.predators["energy"][0] == 10 + RULES.meal_energy
    assert world.predators["target"][0] == NOBODY
    assert world.prey["hit_points"][0] == RULES.prey_health


@pytest.mark.parametrize(("margin_m", "branch"), [(-20, Branch.INVESTIGATE), (20, Branch.WANDER)])
def test_goes_toward_a_hit_in_earshot(margin_m: float, branch: Branch) -> None:
    world = scene(1)
    world.add(1, {**AVERAGE, "aggressiveness_m": 10})
    world.predators["x_m"][1], world.predators["y_m"][1] = 500, 500 + RULES.hearing_m + margin_m
    assert step(world, 1) == branch
    heading_for_it = world.predators[["goal_x_m", "goal_y_m"]][1].tolist() == (501, 500)
    assert heading_for_it == (branch == Branch.INVESTIGATE)


def test_conserving_halves_speed_and_metabolism() -> None:
    def costs(conserving_nature: float, branch: Branch) -> tuple[float, float]:
        world = scene(None, hunger=200, conserving_nature=conserving_nature)
        world.predators["energy"][0] = 100
        assert step(world) == branch
        return world.stats(0)["distance"], 100 - world.predators["energy"][0]

    distance, energy = costs(0.4, Branch.WANDER)
    assert costs(0.6, Branch.CONSERVE) == pytest.approx((distance / 2, energy / 2))
    assert distance == pytest.approx(AVERAGE["speed_mps"] * STEP_S / RULES.distance_unit_m)


def test_a_chase_outranks_conserving() -> None:
    world = scene(100, conserving_nature=1)
    world.predators["energy"][0] = 10
    assert step(world) == Branch.CHASE


@pytest.mark.parametrize("radius_m", [20, 400, 1e9])
def test_wanders_to_points_within_its_search_radius_and_the_field(radius_m: float) -> None:
    world = scene(None, search_radius_m=radius_m, conserving_nature=0, metabolism=0)
    predator = world.predators[0]
    predator["goal_x_m"], predator["goal_y_m"] = 500, 500
    gaps_m = []
    for _ in range(400):
        assert step(world) == Branch.WANDER
        goal = predator["goal_x_m"], predator["goal_y_m"]
        assert 0 <= min(goal) <= max(goal) <= 1000
        gaps_m.append(math.dist(goal, (predator["x_m"], predator["y_m"])))
    assert min(radius_m, 1000) / 2 < max(gaps_m) <= radius_m


def test_dies_of_age() -> None:
    world = scene(None, lifetime_s=20)
    assert world.advance() == [0]
    assert (world.condition(0), world.stats(0)["time_alive_s"]) == (Condition.DIED_OF_AGE, 20)


def test_dies_of_hunger() -> None:
    world = scene(None, hunger=30, metabolism=2, conserving_nature=0)
    assert world.advance() == [0]
    assert (world.condition(0), world.time_s) == (Condition.DIED_OF_HUNGER, 15)


def test_dies_of_wounds_from_aggressive_prey() -> None:
    world = scene(30, aggressive=True, health=3 * RULES.prey_attack)
    assert world.advance() == [0]
    assert world.condition(0) == Condition.DIED_OF_WOUNDS
    assert world.prey["target"][0] == NOBODY


@pytest.mark.parametrize(
    ("aggressive", "speed_mps"), [(False, RULES.prey_flee_mps), (True, -RULES.prey_charge_mps)]
)
def test_passive_prey_flee_and_aggressive_prey_charge(aggressive: bool, speed_mps: float) -> None:
    world = scene(40, aggressive=aggressive)
    step(world)
    assert world.prey["x_m"][0] == pytest.approx(540 + speed_mps * STEP_S)


@pytest.mark.parametrize("aggressive", [False, True])
def test_prey_change_only_when_they_die(aggressive: bool) -> None:
    world = scene(1, aggressive=aggressive, attack=0.6 * RULES.prey_health)
    world.swap_prey(aggressive=not aggressive)
    step(world)
    assert world.aggressive_prey_count == aggressive
    world.advance(RULES.hit_interval_s)
    assert world.stats(0)["prey_kills"] == 1
    assert world.aggressive_prey_count == (not aggressive)


def test_a_generation_can_die_out_unreplaced() -> None:
    world = World(SMALL, aggressive=True, seed=2)
    for slot in range(SMALL.predator_count):
        world.add(slot, AVERAGE)
    dead = []
    while slots := world.advance():
        for slot in slots:
            world.remove_body(slot)
        dead += slots
    assert sorted(dead) == list(range(SMALL.predator_count))
    assert np.all(world.predators["condition"] == Condition.EMPTY)


@pytest.mark.parametrize("lifetime_s", [math.nan, math.inf, -1])
def test_a_bad_trait_is_named(lifetime_s: float) -> None:
    with pytest.raises(ValueError, match="lifetime_s"):
        scene(None, lifetime_s=lifetime_s)


def test_a_living_predator_keeps_its_slot() -> None:
    world = scene(None)
    with pytest.raises(ValueError, match="must be empty"):
        world.add(0, AVERAGE)
    with pytest.raises(ValueError, match="still alive"):
        world.remove_body(0)
