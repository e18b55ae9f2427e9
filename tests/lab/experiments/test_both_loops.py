"""Evolution and the director together, on seeds that no constant was chosen with."""

import csv
from statistics import fmean

import pytest
from typer.testing import CliRunner

from evenmatch_lab.experiments.both_loops.careers import (
    EVERYONE,
    Career,
    Entrant,
    attack_share,
    directed,
    family_gap,
    family_gaps,
    family_shares,
    play_careers,
)
from evenmatch_service.cli.main import app
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.arena import GAME_FILE
from evenmatch_sim.arena.bot_loop import PlayedEncounter
from evenmatch_sim.arena.bots import SKILLS, Style
from tests.simulator.random_evolution import RandomEvolution

SEEDS = (201, 202)
ENCOUNTER_COUNT = 1000
"""750 count, so even independent results would have a standard error of only 0.017."""


def play(seed, encounter_count):
    service = LocalClient(parse_game(GAME_FILE.read_bytes(), "arena"), seed)
    return play_careers(service, EVERYONE, encounter_count=encounter_count, seed=seed)


@pytest.fixture(scope="module")
def careers():
    return [career for seed in SEEDS for career in play(seed, ENCOUNTER_COUNT)]


def of(careers, *entrant):
    return [career for career in careers if career.entrant == entrant]


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize("skill", SKILLS)
def test_every_bot_settles_near_the_target_inside_the_range(careers, style, skill):
    for career in of(careers, style, skill, True):
        assert career.win_rate == pytest.approx(0.7, abs=0.05)
        assert career.saturated_share < 0.02


@pytest.mark.parametrize("style", Style)
def test_better_bots_meet_higher_levels(careers, style):
    levels = [[career.level for career in of(careers, style, skill, True)] for skill in SKILLS]
    for weak, average, strong in zip(*levels, strict=True):
        assert weak < average < strong
    weak, average, strong = map(fmean, levels)
    assert weak + 0.1 < average < strong - 0.1


def test_the_loops_do_not_chase_each_other_along_the_range(careers):
    # Over both seeds: in one run, evolution may find a better family late, and the level must fall.
    for entrant in EVERYONE:
        early, late = (
            fmean(played.level for c in of(careers, *entrant) for played in c.settled[part])
            for part in (slice(250), slice(-250, None))
        )
        assert early == pytest.approx(late, abs=0.1)


def test_styles_breed_different_families(careers):
    for style, prefix in ((Style.FIGHTER, "CorHe"), (Style.RUNNER, "CorAt")):
        for career in directed(careers, style):
            assert next(iter(family_shares([career]))).startswith(prefix)
    assert attack_share(directed(careers, Style.FIGHTER)) < 0.2
    assert attack_share(directed(careers, Style.RUNNER)) > 0.8
    same, different = (family_gaps(careers, same_style=same) for same in (True, False))
    assert min(different) > max(same)
    assert fmean(different) > fmean(same) + 0.3


@pytest.mark.parametrize("style", Style)
def test_evolution_alone_leaves_win_rates_far_apart(careers, style):
    weak, strong = (of(careers, style, skill, False) for skill in ("weak", "strong"))
    assert min(c.win_rate for c in strong) - max(c.win_rate for c in weak) > 0.4


@pytest.mark.parametrize(("style", "skill"), [(Style.FIGHTER, "weak"), (Style.RUNNER, "average")])
def test_evolution_alone_drives_win_rates_down(careers, style, skill):
    entrant = Entrant(style, skill, directed=False)
    (unevolved,) = play_careers(RandomEvolution(0), [entrant], encounter_count=1000, seed=0)
    assert max(career.win_rate for career in of(careers, *entrant)) < unevolved.win_rate - 0.1


def test_a_seed_decides_every_career():
    assert play(1, 15) == play(1, 15)


def test_the_gap_is_the_share_of_predators_that_differ():
    def career(*families):
        return Career(EVERYONE[0], 0, [PlayedEncounter(0.5, True, 0.5, families)])

    assert family_gap(career("a", "b"), career("b", "a")) == 0
    assert family_gap(career("a", "a", "a", "b"), career("a", "c")) == 0.5
    assert family_gap(career("a"), career("b")) == 1


def test_the_command_writes_csv_and_a_chart(tmp_path):
    arguments = ["experiment", "both-loops", "--seeds=2", "--encounters=12", f"--out={tmp_path}"]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    assert "Different styles" in result.output
    assert (tmp_path / "both-loops-seed1.png").read_bytes().startswith(b"\x89PNG")
    for name, row_count in (("both-loops.csv", 2 * 12), ("both-loops-seed2.csv", 12 * 12)):
        rows = list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        assert len(rows) == row_count
        assert {row["style"] for row in rows} == set(Style)
