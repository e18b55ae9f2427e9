"""The arena talks to the service as a well-behaved game does."""

import subprocess
import sys
from collections import defaultdict
from itertools import chain

import numpy as np
import pytest

from evenmatch_client import Fate, Outcome, Status
from evenmatch_sim.arena.link import ReportRefusedError
from evenmatch_sim.arena.loop import play
from evenmatch_sim.arena.rules import SMALL, Scenario, Size
from evenmatch_sim.arena.state import STATS, TRAITS
from tests.simulator.random_evolution import DEFINITION, GENES, RandomEvolution, fitness_of


def test_the_game_file_and_the_world_use_the_same_names() -> None:
    assert tuple(DEFINITION["traits"]) == TRAITS
    assert tuple(DEFINITION["fitness"]) == ("player_kills", *STATS)


def test_finding_the_game_file_does_not_load_numba() -> None:
    code = "import sys, evenmatch_sim.arena; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_seed_decides_the_whole_run() -> None:
    def reports(seed: int) -> list[list[Outcome]]:
        evolution = RandomEvolution(0)
        play(evolution, Scenario.SWAP, death_count=100, seed=seed)
        return evolution.reports

    assert reports(1) == reports(1)
    assert reports(1) != reports(2)


@pytest.mark.parametrize(("batch", "death_count"), [(1, 1), (1, 150), (7, 150), (64, 100)])
def test_every_fetched_agent_is_closed_exactly_once(batch: int, death_count: int) -> None:
    evolution = RandomEvolution(3)
    play(evolution, Scenario.SWAP, death_count=death_count, seed=3, batch=batch)
    by_agent = defaultdict(list)
    for outcome in chain(*evolution.reports):
        by_agent[outcome.agent_id].append(outcome)

    assert set(by_agent) == {agent.id for agent in chain(*evolution.spawns)}
    for *progress, last in by_agent.values():
        assert all(outcome.fate == Fate.ALIVE for outcome in progress)
        assert last.fate != Fate.ALIVE
        assert bool(last.stats) == (last.fate != Fate.UNUSED)
        assert np.all(np.diff([outcome.sequence for outcome in (*progress, last)]) > 0)
    fates = {outcome.fate for outcome in chain(*evolution.reports)}
    assert fates >= {Fate.ALIVE, Fate.DIED, Fate.SURVIVED}
    assert batch == 1 or Fate.UNUSED in fates


def test_predators_that_die_together_are_all_reported_dead() -> None:
    # With no prey to tell them apart, twins all die in one step.
    evolution = RandomEvolution(0, draw=lambda _: dict.fromkeys(GENES, 0.5))
    size = Size(predator_count=20, prey_count=0, area_km2=1)
    history = play(evolution, Scenario.PASSIVE, death_count=5, seed=0, size=size)
    fates = [outcome.fate for outcome in chain(*evolution.reports)]
    assert history.death_count == len(history.fitness) == 5
    assert fates.count(Fate.DIED) == size.predator_count
    assert Fate.SURVIVED not in fates


@pytest.mark.parametrize("batch", [1, 10])
def test_batch_sets_how_many_travel_in_one_call(batch: int) -> None:
    evolution = RandomEvolution(4)
    play(evolution, Scenario.PASSIVE, death_count=100, seed=4, batch=batch)
    assert {len(agents) for agents in evolution.spawns[1:]} == {batch}
    deaths = [sum(outcome.fate == Fate.DIED for outcome in call) for call in evolution.reports]
    assert deaths[:-1] == [batch] * (100 // batch)


def test_history_and_progress_follow_the_reported_deaths() -> None:
    evolution = RandomEvolution(5)
    progress: list[int] = []
    history = play(
        evolution, Scenario.AGGRESSIVE, death_count=50, seed=5, batch=8, on_progress=progress.append
    )
    families = {agent.id: agent.family for agent in chain(*evolution.spawns)}
    deaths = [outcome for outcome in chain(*evolution.reports) if outcome.fate == Fate.DIED][:50]
    assert progress == list(range(1, 51))
    assert [history.families[i] for i in history.dead] == [families[o.agent_id] for o in deaths]
    assert history.fitness.tolist() == [fitness_of(outcome.stats) for outcome in deaths]
    assert np.all(np.diff(history.time_s) >= 0)
    assert history.swap_death is history.swap_end_death is None


@pytest.mark.parametrize("scenario", [Scenario.SWAP, Scenario.REVERSE_SWAP])
def test_prey_change_one_by_one_from_half_way(scenario: Scenario) -> None:
    history = play(RandomEvolution(6), scenario, death_count=300, seed=6)
    counts = history.aggressive_prey_count
    changed = counts if scenario.ends_aggressive else SMALL.prey_count - counts
    end = history.swap_end_death
    assert history.swap_death == 150
    assert end is not None
    assert not changed[:150].any()
    assert np.all(np.diff(changed) >= 0)
    assert 0 < changed[end - 1] < changed[end] == SMALL.prey_count


def test_an_invalid_receipt_stops_the_game_with_its_message() -> None:
    with pytest.raises(ReportRefusedError, match="as scripted"):
        play(RandomEvolution(0, status=Status.INVALID), Scenario.PASSIVE, death_count=5, seed=0)


def test_a_death_that_was_not_recorded_has_no_fitness() -> None:
    evolution = RandomEvolution(0, status=Status.ALREADY_CLOSED)
    assert np.isnan(play(evolution, Scenario.PASSIVE, death_count=5, seed=0).fitness).all()


@pytest.mark.parametrize(("death_count", "batch"), [(0, 1), (1, 0)])
def test_bad_counts_are_refused_before_any_spawn(death_count: int, batch: int) -> None:
    evolution = RandomEvolution(0)
    with pytest.raises(ValueError, match="must be at least 1"):
        play(evolution, Scenario.PASSIVE, death_count=death_count, seed=0, batch=batch)
    assert not evolution.spawns
