"""The game loop: every predator comes from Spawn, and all that it does goes to Report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evenmatch_client import Evolution, Fate, Outcome
from evenmatch_sim.arena.history import History
from evenmatch_sim.arena.kernels import Condition
from evenmatch_sim.arena.link import Link
from evenmatch_sim.arena.rules import RULES, SMALL, Rules, Scenario, Size
from evenmatch_sim.arena.world import World

PROGRESS_INTERVAL_S = 30.0
"""The least game time between two reports of a living predator.

Reporting all the living at every death would make a run's traffic grow with the square of its size.
"""


def play(
    evolution: Evolution,
    scenario: Scenario,
    *,
    death_count: int,
    seed: int,
    population: str = "arena",
    size: Size = SMALL,
    batch: int = 1,
    rules: Rules = RULES,
    on_progress: Callable[[int], object] | None = None,
) -> History:
    """Plays until `death_count` predators have died, then closes every agent that it fetched.

    `batch` agents are fetched, and `batch` deaths reported, in one call. `on_progress` gets the
    number of deaths so far, after each one. Raises `ReportRefusedError` on an invalid outcome.
    """
    for name, value in (("death_count", death_count), ("batch", batch)):
        if value < 1:
            raise ValueError(f"{name} must be at least 1, got {value}")
    world = World(size, aggressive=scenario.starts_aggressive, seed=seed, rules=rules)
    link = Link(evolution, population, batch)
    pack = _Pack(world, link)
    swap_death = death_count // 2 if scenario.swaps else None
    time_s = np.empty(death_count)
    dead = np.empty(death_count, np.int32)
    living = np.empty((death_count, size.predator_count), np.int32)
    aggressive_prey_count = np.empty(death_count, np.int32)

    bodies: list[int] = []
    for death in range(death_count):
        if death == swap_death:
            world.swap_prey(aggressive=scenario.ends_aggressive)
        pack.fill()
        bodies = bodies or world.advance()
        slot = bodies.pop(0)
        time_s[death], aggressive_prey_count[death] = world.time_s, world.aggressive_prey_count
        dead[death], living[death] = pack.family_in_slot[slot], pack.family_in_slot
        pack.bury(slot)
        if on_progress:
            on_progress(death + 1)
    pack.close()

    return History(
        scenario=scenario,
        size=size,
        swap_death=swap_death,
        families=tuple(pack.family_indices),
        time_s=time_s,
        dead=dead,
        fitness=np.array(link.death_fitness),
        living=living,
        aggressive_prey_count=aggressive_prey_count,
    )


@dataclass(slots=True)
class _Member:
    agent_id: str
    reported_s: float
    sequence: int = 0


class _Pack:
    """Knows which agent is in which slot, and turns what happens there into outcomes."""

    def __init__(self, world: World, link: Link) -> None:
        self.family_indices: dict[str, int] = {}
        self.family_in_slot = np.zeros(len(world.predators), np.int32)
        self._world = world
        self._link = link
        self._members: dict[int, _Member] = {}
        self._empty_slots = list(range(len(world.predators)))
        link.prefetch(len(self._empty_slots))

    def fill(self) -> None:
        for slot in self._empty_slots:
            agent = self._link.next_agent()
            self._world.add(slot, agent.traits)
            self._members[slot] = _Member(agent.id, self._world.time_s)
            index = self.family_indices.setdefault(agent.family, len(self.family_indices))
            self.family_in_slot[slot] = index
        self._empty_slots.clear()

    def bury(self, slot: int) -> None:
        self._link.queue_death(self._outcome(slot, Fate.DIED))
        self._world.remove_body(slot)
        del self._members[slot]
        self._empty_slots.append(slot)
        if self._link.report_due:
            self._link.report(self._progress())

    def close(self) -> None:
        self._link.close([self._outcome(slot, self._last_fate(slot)) for slot in self._members])

    def _progress(self) -> list[Outcome]:
        cutoff_s = self._world.time_s - PROGRESS_INTERVAL_S
        return [
            self._outcome(slot, Fate.ALIVE)
            for slot, member in self._members.items()
            if member.reported_s <= cutoff_s and self._world.condition(slot) == Condition.ALIVE
        ]

    def _last_fate(self, slot: int) -> Fate:
        if self._world.condition(slot) != Condition.ALIVE:
            return Fate.DIED  # In the same step as the run's last death.
        # One that never took a step would score 0 through no fault of its genes.
        return Fate.SURVIVED if self._world.stats(slot)["time_alive_s"] else Fate.UNUSED

    def _outcome(self, slot: int, fate: Fate) -> Outcome:
        member = self._members[slot]
        member.reported_s = self._world.time_s
        member.sequence += 1
        stats = {} if fate == Fate.UNUSED else self._world.stats(slot)
        return Outcome(member.agent_id, fate, stats, member.sequence)
