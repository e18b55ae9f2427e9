"""The adaptation targets, on fewer players than the benchmark plays and on other seeds."""

import subprocess
from dataclasses import replace

import pytest

from evenmatch_lab.bench import ablation
from evenmatch_lab.bench.adaptation import first_spawns, measure
from evenmatch_service.evolution.config import DEFAULT_CONFIG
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


@pytest.mark.parametrize("mechanism", ablation.MECHANISMS)
def test_turning_off_a_mechanism_changes_its_study(mechanism):
    off, (study, *_) = ablation.MECHANISMS[mechanism]
    # Unrelated players sometimes agree by chance, and then requiring it changes nothing.
    seeds = range(9000, 9012) if study == "after-unrelated" else SEEDS[:1]
    without = ablation.measure(study, replace(DEFAULT_CONFIG, **off), seeds)
    assert all(-1 < mean.score < 1 for mean in without)
    assert without != ablation.measure(study, DEFAULT_CONFIG, seeds)


def test_a_gain_is_paired_by_seed():
    with_it, without = [(0.3, 0.5), (0.9, 0.5)], [(0.2, 0.75), (0.6, 0.75)]
    assert ablation.compare(with_it, without) == ["2", "+0.200 ± 0.100", "-25%"]


def test_the_ablation_prints_what_a_mechanism_is_worth():
    command = [*EVENMATCH, "bench", "adaptation", "--ablate", "--seeds=4", "--player=templates"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    (row,) = (line.split() for line in lines if "±" in line and "templates" in line)
    assert float(row[row.index("±") - 1]) > 0.1
