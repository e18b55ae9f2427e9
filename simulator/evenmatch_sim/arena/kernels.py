"""The arena's mechanics, compiled."""

from __future__ import annotations

import math
from enum import IntEnum

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_sim.arena.rules import EncounterRules, Rules
from evenmatch_sim.arena.state import Record, Records

NOBODY = -1
CONSERVING_PACE = 0.5
"""The thesis halves both speed and metabolism."""
HEADING_COUNT = 16
"""The directions that a running player chooses among."""


class Condition(IntEnum):
    """What is in a predator's slot. A body stays, with its stats, until it is removed."""

    EMPTY = 0
    ALIVE = 1
    DIED_OF_WOUNDS = 2
    DIED_OF_HUNGER = 3
    DIED_OF_AGE = 4


class Branch(IntEnum):
    """The behaviour tree of the thesis's figure 3.1, highest priority first."""

    GIVE_UP = 1
    CHASE = 2
    INVESTIGATE = 3
    CONSERVE = 4
    WANDER = 5


@kernel()
def advance(field: Record, predators: Records, prey: Records, rules: Rules, end_s: float) -> None:
    """Steps until a predator dies, none is alive, or the clock reaches `end_s`."""
    while field["time_s"] < end_s:
        field["time_s"] += rules.step_s
        for slot in range(len(predators)):
            if predators[slot]["condition"] == Condition.ALIVE:
                _step_predator(field, predators[slot], predators, prey, rules)
        for index in range(len(prey)):
            _step_prey(field, prey[index], predators, rules)
        living_count, death_count = _settle_deaths(predators, prey)
        if death_count > 0 or living_count == 0:
            return


@kernel()
def play_out(
    field: Record, predators: Records, players: Records, rules: Rules, terms: EncounterRules
) -> None:
    """Steps until the one record in `players` is dead, all predators are, or the time is up."""
    player = players[0]
    while field["time_s"] < terms.duration_s:
        field["time_s"] += rules.step_s
        for slot in range(len(predators)):
            if predators[slot]["condition"] == Condition.ALIVE and player["hit_points"] > 0:
                _step_predator(field, predators[slot], predators, players, rules)
        if player["hit_points"] <= 0:
            return
        if player["aggressive"]:
            _fight(field, player, predators, rules, terms)
        else:
            _run(field, player, predators, rules, terms)
        if _settle_deaths(predators, players)[0] == 0:
            return


@kernel()
def place_predator(field: Record, predator: Record) -> None:
    """Brings a blank record that has its traits to life, at a random point."""
    _scatter(field, predator)
    predator["condition"] = Condition.ALIVE
    predator["branch"] = Branch.WANDER
    predator["hit_points"] = predator["health"]
    predator["energy"] = predator["hunger"]
    _pick_goal(field, predator)


@kernel()
def place_prey(field: Record, animal: Record, rules: Rules) -> None:
    _scatter(field, animal)
    animal["hit_points"] = rules.prey_health
    animal["aggressive"] = field["new_prey_aggressive"]


@kernel()
def _step_predator(
    field: Record, predator: Record, predators: Records, prey: Records, rules: Rules
) -> None:
    branch = _decide(field, predator, prey, rules)
    predator["branch"] = branch
    pace = CONSERVING_PACE if branch == Branch.CONSERVE else 1.0
    stride_m = pace * predator["speed_mps"] * rules.step_s
    if branch == Branch.CHASE:
        animal = prey[predator["target"]]
        moved_m = _move(predator, animal["x_m"], animal["y_m"], stride_m)
        if _swing(field, predator, animal, rules) and not _dodges(field, animal):
            _land_hit(field, predator, animal, predators, rules)
    else:
        moved_m = _move(predator, predator["goal_x_m"], predator["goal_y_m"], stride_m)
        if moved_m < stride_m:
            _pick_goal(field, predator)
            if branch == Branch.INVESTIGATE:
                predator["branch"] = Branch.WANDER
    predator["distance"] += moved_m / rules.distance_unit_m
    predator["energy"] -= pace * predator["metabolism"] * rules.step_s
    predator["time_alive_s"] += rules.step_s


@kernel()
def _decide(field: Record, predator: Record, prey: Records, rules: Rules) -> Branch:
    """Walks the behaviour tree, and sets the target or goal of the branch that it returns."""
    now_s = field["time_s"]
    if predator["target"] != NOBODY:
        animal = prey[predator["target"]]
        too_far = _gap_m2(predator, animal) > predator["aggressiveness_m"] ** 2
        if too_far or now_s - predator["chase_start_s"] > predator["patience_s"]:
            predator["target"] = NOBODY
            # Without a pause it would find the same prey at once, and patience would be moot.
            predator["disinterest_end_s"] = now_s + rules.disinterest_s
            _pick_goal(field, predator)
            return Branch.GIVE_UP
        return Branch.CHASE
    if now_s >= predator["disinterest_end_s"]:
        predator["target"] = _nearest_prey(predator, prey)
        if predator["target"] != NOBODY:
            predator["chase_start_s"] = now_s
            return Branch.CHASE
        # A noise is brief, so the predator keeps going until it gets there.
        if predator["branch"] == Branch.INVESTIGATE or _listen(now_s, predator, prey, rules):
            return Branch.INVESTIGATE
    if predator["energy"] < predator["conserving_nature"] * predator["hunger"]:
        return Branch.CONSERVE
    return Branch.WANDER


@kernel()
def _nearest_prey(predator: Record, prey: Records) -> int:
    nearest, nearest_m2 = NOBODY, predator["aggressiveness_m"] ** 2
    for index in range(len(prey)):
        gap_m2 = _gap_m2(predator, prey[index])
        if gap_m2 <= nearest_m2:
            nearest, nearest_m2 = index, gap_m2
    return nearest


@kernel()
def _listen(now_s: float, predator: Record, prey: Records, rules: Rules) -> bool:
    """Makes the nearest noise in earshot the predator's goal, and says if there was one."""
    heard, nearest_m2 = False, rules.hearing_m**2
    for index in range(len(prey)):
        animal = prey[index]
        if now_s < animal["noise_end_s"]:
            x_m, y_m = animal["noise_x_m"], animal["noise_y_m"]
            gap_m2 = (x_m - predator["x_m"]) ** 2 + (y_m - predator["y_m"]) ** 2
            # A noise within reach needs no journey: the predator is already there.
            if rules.reach_m**2 < gap_m2 <= nearest_m2:
                heard, nearest_m2 = True, gap_m2
                predator["goal_x_m"], predator["goal_y_m"] = x_m, y_m
    return heard


@kernel()
def _land_hit(
    field: Record, predator: Record, animal: Record, predators: Records, rules: Rules
) -> None:
    animal["hit_points"] -= predator["attack"]
    predator["damage_dealt"] += predator["attack"]
    animal["noise_x_m"], animal["noise_y_m"] = animal["x_m"], animal["y_m"]
    animal["noise_end_s"] = field["time_s"] + rules.noise_s
    if animal["hit_points"] <= 0 and animal["is_player"]:
        predator["player_kills"] += 1
    elif animal["hit_points"] <= 0:
        predator["prey_kills"] += 1
        predator["energy"] = min(predator["energy"] + rules.meal_energy, predator["hunger"])
        _release(predators, predator["target"])
        place_prey(field, animal, rules)


@kernel()
def _step_prey(field: Record, animal: Record, predators: Records, rules: Rules) -> None:
    healed = animal["hit_points"] + rules.prey_healing_per_s * rules.step_s
    animal["hit_points"] = min(healed, rules.prey_health)
    # Aggressive prey lock on. Passive prey look again at every step.
    if not animal["aggressive"] or animal["target"] == NOBODY:
        animal["target"] = _nearest_predator(animal, predators, rules.prey_sight_m)
    if animal["target"] == NOBODY:
        return
    predator = predators[animal["target"]]
    if animal["aggressive"]:
        _move(animal, predator["x_m"], predator["y_m"], rules.prey_charge_mps * rules.step_s)
        if _swing(field, animal, predator, rules):
            predator["hit_points"] -= rules.prey_attack
    else:
        away = math.atan2(animal["y_m"] - predator["y_m"], animal["x_m"] - predator["x_m"])
        stride_m = rules.prey_flee_mps * rules.step_s
        animal["x_m"] = min(max(animal["x_m"] + stride_m * math.cos(away), 0.0), field["side_m"])
        animal["y_m"] = min(max(animal["y_m"] + stride_m * math.sin(away), 0.0), field["side_m"])


@kernel()
def _fight(
    field: Record, player: Record, predators: Records, rules: Rules, terms: EncounterRules
) -> None:
    """Closes with the nearest predator. A swing that lands hits all that are in reach."""
    nearest = predators[_nearest_predator(player, predators, math.inf)]
    _move(player, nearest["x_m"], nearest["y_m"], terms.bot_speed_mps * rules.step_s)
    if _swing(field, player, nearest, rules) and _random(field) < player["skill"]:
        for slot in range(len(predators)):
            if _gap_m2(player, predators[slot]) <= rules.reach_m**2:
                predators[slot]["hit_points"] -= terms.bot_attack


@kernel()
def _run(
    field: Record, player: Record, predators: Records, rules: Rules, terms: EncounterRules
) -> None:
    """Heads for the point ahead, within the field, that predators crowd least."""
    best_x_m, best_y_m, least_danger = player["x_m"], player["y_m"], math.inf
    for heading in range(HEADING_COUNT):
        angle = 2 * math.pi * heading / HEADING_COUNT
        x_m = player["x_m"] + terms.foresight_m * math.cos(angle)
        y_m = player["y_m"] + terms.foresight_m * math.sin(angle)
        danger = 0.0
        for slot in range(len(predators)):
            predator = predators[slot]
            if predator["condition"] == Condition.ALIVE:
                gap_m2 = (x_m - predator["x_m"]) ** 2 + (y_m - predator["y_m"]) ** 2
                danger += 1 / (gap_m2 + rules.reach_m**2)
        if danger < least_danger and 0 <= x_m <= field["side_m"] and 0 <= y_m <= field["side_m"]:
            best_x_m, best_y_m, least_danger = x_m, y_m, danger
    _move(player, best_x_m, best_y_m, terms.bot_speed_mps * rules.step_s)


@kernel()
def _dodges(field: Record, animal: Record) -> bool:
    """Only a player can, so a world without one draws no number here."""
    return bool(animal["is_player"] and _random(field) < animal["skill"])


@kernel()
def _nearest_predator(animal: Record, predators: Records, sight_m: float) -> int:
    nearest, nearest_m2 = NOBODY, sight_m**2
    for slot in range(len(predators)):
        gap_m2 = _gap_m2(animal, predators[slot])
        if gap_m2 <= nearest_m2 and predators[slot]["condition"] == Condition.ALIVE:
            nearest, nearest_m2 = slot, gap_m2
    return nearest


@kernel()
def _settle_deaths(predators: Records, prey: Records) -> tuple[int, int]:
    """Marks the predators that died in this step. Returns how many live, and how many died."""
    living_count = death_count = 0
    for slot in range(len(predators)):
        predator = predators[slot]
        if predator["condition"] != Condition.ALIVE:
            continue
        if predator["hit_points"] <= 0:
            predator["condition"] = Condition.DIED_OF_WOUNDS
        elif predator["energy"] <= 0:
            predator["condition"] = Condition.DIED_OF_HUNGER
        elif predator["time_alive_s"] >= predator["lifetime_s"]:
            predator["condition"] = Condition.DIED_OF_AGE
        else:
            living_count += 1
            continue
        death_count += 1
        _release(prey, slot)
    return living_count, death_count


@kernel()
def _release(hunters: Records, target: int) -> None:
    """Ends every pursuit of the dead, so that none carries over to its replacement."""
    for index in range(len(hunters)):
        if hunters[index]["target"] == target:
            hunters[index]["target"] = NOBODY


@kernel()
def _swing(field: Record, attacker: Record, victim: Record, rules: Rules) -> bool:
    """Uses up the attacker's next blow, if it is ready and the victim is in reach."""
    if field["time_s"] < attacker["next_hit_s"] or _gap_m2(attacker, victim) > rules.reach_m**2:
        return False
    attacker["next_hit_s"] = field["time_s"] + rules.hit_interval_s
    return True


@kernel()
def _move(body: Record, x_m: float, y_m: float, stride_m: float) -> float:
    """Moves toward a point without passing it, and returns the metres covered."""
    east_m, north_m = x_m - body["x_m"], y_m - body["y_m"]
    gap_m = math.sqrt(east_m**2 + north_m**2)
    if gap_m <= stride_m:
        body["x_m"], body["y_m"] = x_m, y_m
        return gap_m
    body["x_m"] += east_m * stride_m / gap_m
    body["y_m"] += north_m * stride_m / gap_m
    return stride_m


@kernel()
def _gap_m2(one: Record, other: Record) -> float:
    """The squared distance: comparisons need no root."""
    return float((one["x_m"] - other["x_m"]) ** 2 + (one["y_m"] - other["y_m"]) ** 2)


@kernel()
def _pick_goal(field: Record, predator: Record) -> None:
    """Draws a point evenly from the part of the field that is within the search radius."""
    side_m = field["side_m"]
    radius_m = min(predator["search_radius_m"], math.sqrt(2) * side_m)
    while True:
        east, north = 2 * _random(field) - 1, 2 * _random(field) - 1
        x_m, y_m = predator["x_m"] + radius_m * east, predator["y_m"] + radius_m * north
        # Redrawn rather than clamped, which would herd wide searchers along the edges.
        if east**2 + north**2 <= 1 and 0 <= x_m <= side_m and 0 <= y_m <= side_m:
            predator["goal_x_m"], predator["goal_y_m"] = x_m, y_m
            return


@kernel()
def _scatter(field: Record, body: Record) -> None:
    body["x_m"] = _random(field) * field["side_m"]
    body["y_m"] = _random(field) * field["side_m"]
    body["target"] = NOBODY


@kernel()
def _random(field: Record) -> float:
    """The next number in [0, 1) from the world's own SplitMix64 stream (Steele et al. 2014)."""
    field["random_state"] += np.uint64(0x9E3779B97F4A7C15)
    bits = field["random_state"]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(11)) / 2.0**53
