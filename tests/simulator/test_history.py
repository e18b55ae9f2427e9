"""Summaries of a run, and its chart."""

import math
from pathlib import Path

import numpy as np
import pytest

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History
from evenmatch_sim.arena.loop import play
from evenmatch_sim.arena.rules import Scenario, Size
from evenmatch_sim.experiments.type_chart import save_type_chart, type_chart
from tests.simulator.random_evolution import RandomEvolution

ATK_T, ATK, DEF, DEF_T = FAMILIES = tuple(
    f"Cor{pairs}LiNCorAgLPaHCoLSeH" for pairs in ("AtMe", "AtHu", "HeMe", "HeHu")
)

HISTORY = History(
    scenario=Scenario.SWAP,
    size=Size(predator_count=2, prey_count=2, area_km2=1),
    swap_death=2,
    families=FAMILIES,
    time_s=np.arange(4.0),
    dead=np.array([0, 1, 2, 3], np.int32),
    fitness=np.array([30, 30, 10, 10.0]),
    living=np.array([[0, 1], [1, 3], [2, 3], [3, 3]], np.int32),
    aggressive_prey_count=np.array([0, 0, 1, 1], np.int32),
)


def test_types_come_from_the_first_two_pairs() -> None:
    assert [FamilyType.of(family) for family in FAMILIES] == ["atkT", "atk", "def", "defT"]
    with pytest.raises(ValueError, match="CorFiNCor"):
        FamilyType.of("CorFiNCor")


def test_shares_are_of_the_living() -> None:
    assert HISTORY.type_shares()[FamilyType.DEF_T].tolist() == [0, 0.5, 0.5, 1]
    assert HISTORY.attack_share().tolist() == [1, 0.5, 0, 0]


def test_leading_families_are_the_commonest_in_the_range() -> None:
    assert HISTORY.leading_families(0, 2, count=1) == [(ATK, 0.5)]
    assert HISTORY.leading_families(2) == [(DEF_T, 0.75), (DEF, 0.25)]
    assert HISTORY.leading_families(0, 0) == []


def test_advantage_is_in_standard_deviations_and_needs_both_kinds() -> None:
    assert HISTORY.attack_advantage() == 2
    assert math.isnan(HISTORY.attack_advantage(0, 2))


def test_an_unfinished_swap_has_no_end() -> None:
    assert HISTORY.swap_end_death is None


def test_chart_names_the_prey_on_each_side_of_the_swap() -> None:
    (axes,) = type_chart(HISTORY).axes
    assert [text.get_text() for text in axes.texts] == ["Prey flee", "Prey fight back"]


@pytest.mark.parametrize(
    ("scenario", "death_count"), [(Scenario.REVERSE_SWAP, 200), (Scenario.PASSIVE, 1)]
)
def test_chart_is_saved(scenario: Scenario, death_count: int, tmp_path: Path) -> None:
    history = play(RandomEvolution(0), scenario, death_count=death_count, seed=0)
    save_type_chart(history, tmp_path / "types.png")
    assert (tmp_path / "types.png").read_bytes().startswith(b"\x89PNG")
