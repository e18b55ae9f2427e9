"""The adaptation targets, on fewer players than the benchmark plays and on other seeds."""

import subprocess

import pytest

from evenmatch_lab.bench.adaptation import first_spawns, measure
from tests.support.processes import EVENMATCH

SEEDS = range(9000, 9008)


@pytest.fixture(scope="module")
def bowl():
    return measure("bowl", "adaptive", SEEDS)


def test_the_baselines_score_as_they_are_known_to():
    assert measure("bowl", "random", SEEDS).score == pytest.approx(0, abs=0.02)
    assert measure("bowl", "GA", range(9000, 9020)).score == pytest.approx(0.35, abs=0.04)


def test_the_bowl_beats_the_ga_by_half(bowl):
    assert bowl.score >= 1.5 * measure("bowl", "GA", SEEDS).score
    assert bowl.commonest_share <= 0.5


@pytest.mark.parametrize(
    "kind",
    [
        "combination",
        "two-peaks",
        "adapts",
        "20-genes",
        "rare-kills",
        "choices",
        "reordered",
    ],
)
def test_other_players_beat_the_ga(kind):
    ours = measure(kind, "adaptive", SEEDS)
    assert ours.score >= 1.3 * measure(kind, "GA", SEEDS).score > 0
    assert ours.commonest_share <= 0.5


def test_a_horde_beats_the_ga():
    assert (
        measure("horde", "adaptive", SEEDS[:2]).score
        >= 1.3 * measure("horde", "GA", SEEDS[:2]).score
    )


@pytest.mark.parametrize("kind", ["wandering-level", "pool", "strong-last"])
def test_what_games_do_costs_little(bowl, kind):
    assert measure(kind, "adaptive", SEEDS).score >= 0.85 * bowl.score


def test_sharing_doubles_a_newcomers_start_and_costs_strangers_little(bowl):
    assert first_spawns(SEEDS, earlier_count=8) >= 2 * first_spawns(SEEDS, earlier_count=0)
    assert bowl.score >= 0.95 * measure("bowl", "adaptive", SEEDS, sharing=False).score


def test_the_command_prints_every_method():
    command = [*EVENMATCH, "bench", "adaptation", "--seeds=1", "--player=bowl", "--player=sharing"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    header, row = (next(x.split() for x in lines if x.startswith(w)) for w in ("Player", "bowl"))
    assert header[1:6] == ["random", "thesis", "GA", "CMA-ES", "adaptive"]
    assert row[5] == f"{measure('bowl', 'adaptive', range(1, 2)).score:.2f}"
    assert any(line.startswith("Score among unrelated") for line in lines)
