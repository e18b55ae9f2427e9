"""The study's parts. The games that these play hold for any ladders that span some range."""

import csv
from functools import partial

import numpy as np
import pytest
from typer.testing import CliRunner

from evenmatch_lab.experiments.orthogonal import axes, careers
from evenmatch_lab.experiments.orthogonal.axes import Mix, compare_axes, longest_chain
from evenmatch_lab.experiments.orthogonal.conditions import PAPER_ORDER, against_paper
from evenmatch_lab.experiments.orthogonal.estimates import Estimate, estimate
from evenmatch_service.cli.game_files import read_game
from evenmatch_service.cli.main import app
from evenmatch_service.local import LocalClient
from evenmatch_sim.swarm import plain, rules, shipped
from evenmatch_sim.swarm.browser_game import TWO_AXES_FILE
from evenmatch_sim.swarm.players import SKILLS, escape
from evenmatch_sim.swarm.rounds import PLAYER, STEP_COUNT, Round, play_round, steer

PREDATORS, SWARMS = shipped.ladder("predator"), shipped.ladder("swarm")
HARD = PREDATORS[-1].brain, SWARMS[0].brain


def in_turn(label, jobs):
    return {name: job() for name, job in jobs.items()}


@pytest.mark.parametrize(("skill", "rung"), [("novice", 0), ("casual", 2), ("expert", -1)])
def test_the_players_actions_give_the_same_game_in_the_plain_kernel(skill, rung):
    brains = PREDATORS[-1].brain, SWARMS[rung].brain
    ours, oracle = plain.new_field(7), plain.new_field(7)
    actions = steer(ours, *brains, SKILLS[skill])
    assert set(actions) == {rules.ADD_TURN, rules.SUBTRACT_TURN, rules.ADVANCE}
    for action in actions:
        assert oracle["is_alive"][PLAYER]
        plain.advance(oracle, *brains, PLAYER, action)
    assert len(actions) == STEP_COUNT or not oracle["is_alive"][PLAYER]
    for name in ("step", "is_alive", "x", "y", "heading_deg"):
        assert np.array_equal(ours[name], oracle[name]), name


def test_each_skill_outlives_the_one_before():
    survival = [
        estimate(play_round(seed, *HARD, skill).survival_s for seed in range(80))
        for skill in SKILLS.values()
    ]
    assert survival == sorted(survival)
    assert survival[-1].exceeds(survival[1])
    assert survival[-2].exceeds(survival[0])


def test_a_novice_runs_straight_away_and_an_expert_steps_aside():
    away, east = 20 + 1j, 1 + 0j
    assert np.angle(escape(SKILLS["novice"], away, east)) == pytest.approx(np.angle(away))
    assert np.angle(escape(SKILLS["expert"], away, east)) == pytest.approx(np.pi / 2)
    assert escape(SKILLS["novice"], 10 * away, east) == 0


def test_playing_on_costs_allies_but_leaves_the_players_result():
    stopped, full = (
        [play_round(seed, *HARD, SKILLS["novice"], plays_on=on) for seed in range(8)]
        for on in (False, True)
    )
    assert [one[:2] for one in stopped] == [one[:2] for one in full]
    assert sum(one.ally_count for one in full) < sum(one.ally_count for one in stopped)


def test_a_margin_is_the_time_lost_and_a_win_has_none():
    assert Round(False, 900, 40).margin == 0.75
    assert Round(True, STEP_COUNT, 7).margin is None


def test_an_order_is_against_the_paper_only_if_the_gap_is_clear():
    survival = dict(zip(PAPER_ORDER, (Estimate(s, 2) for s in (100, 80, 90, 79)), strict=True))
    assert against_paper(survival) == (
        ["early/early outlasts late/late"],
        ["late/late and late/early"],
    )


def test_the_longest_chain_passes_over_a_vague_mix():
    survival = dict(enumerate([Estimate(10, 25), *(Estimate(s, 1) for s in (11, 12, 14, 20, 19))]))
    assert longest_chain(list(survival), survival) == [1, 3, 4]


def distinct_counts(monkeypatch, mean_of, seed=1):
    def play(mix, seeds):
        rng = np.random.default_rng(seeds)
        return [Round(False, steps, 0) for steps in rng.normal(mean_of(mix), 100, len(seeds))]

    monkeypatch.setattr(axes, "_play", play)
    return [len(design.distinct) for design in compare_axes(in_turn, 10, seed).designs]


def test_more_mixes_of_one_difficulty_do_not_count_as_more_difficulties(monkeypatch):
    counts = [distinct_counts(monkeypatch, lambda mix: 1000, seed)[0] for seed in range(20)]
    # A test at 5% errs now and then. The survey alone would count 2 or 3.
    assert np.mean(counts) < 1.4


def test_one_axis_is_counted_where_the_other_suits_it_best(monkeypatch):
    counts = distinct_counts(monkeypatch, lambda mix: 500 * mix.predator * (mix.swarm == 1))
    assert counts[1] == len(PREDATORS)


def test_axes_that_fill_each_others_gaps_count_in_full(monkeypatch):
    counts = distinct_counts(monkeypatch, lambda mix: 500 * (100 * mix.predator + mix.swarm))
    sizes = len(PREDATORS), len(SWARMS)
    assert counts == [sizes[0] * sizes[1], *sizes, max(sizes)]


def test_the_director_eases_the_game_for_a_novice_and_presses_an_expert(monkeypatch):
    monkeypatch.setattr(careers, "SERVICE_COUNT", 2)
    new_service = partial(LocalClient, read_game(TWO_AXES_FILE))
    played = careers.play_careers(in_turn, new_service, 60, 1)
    novice, expert = (careers.settled(played, skill) for skill in ("novice", "expert"))
    assert novice.win_rate.mean == pytest.approx(0.7, abs=0.2)
    assert novice.predator_rung < expert.predator_rung - 1


def test_the_command_writes_the_same_files_for_a_seed(tmp_path, monkeypatch):
    monkeypatch.setattr(axes, "_options", partial(lambda real, *_: real(2, 2), axes._options))
    monkeypatch.setattr(careers, "SERVICE_COUNT", 2)
    monkeypatch.setattr("evenmatch_lab.experiments.orthogonal.study.FIXED_FACTOR", 2)
    runs = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        options = ["--games=1", "--encounters=4", "--seed=3", f"--out={folder}"]
        result = CliRunner().invoke(app, ["experiment", "orthogonal", *options])
        assert result.exit_code == 0, result.output
        runs.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert runs[0] == runs[1]
    assert "early/late, late/late, early/early, late/early" in result.stdout
    assert runs[0].pop("orthogonal-seed3.png").startswith(b"\x89PNG")
    tables = {name: [*csv.DictReader(text.decode().splitlines())] for name, text in runs[0].items()}
    assert {row["format_version"] for rows in tables.values() for row in rows} == {"1"}
    assert len(tables["orthogonal-seed3-encounters.csv"]) == 2 * 4 * len(SKILLS)
    mixes = tables["orthogonal-seed3-mixes.csv"]
    assert [Mix(int(row["predator"]), int(row["swarm"])) for row in mixes] == [*np.ndindex(2, 2)]
