import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from typer.testing import CliRunner

from evenmatch_service.cli.main import app
from evenmatch_service.game.ladders import Ladder
from evenmatch_sim.coevolution import checkpoint, generations
from evenmatch_sim.coevolution.checkpoint import CheckpointError
from evenmatch_sim.coevolution.ranking import Contender, choose_rungs
from evenmatch_sim.coevolution.run import coevolve, evolve
from evenmatch_sim.coevolution.world import Score
from evenmatch_sim.markov.ladder import read_ladder
from evenmatch_sim.markov.network import Brain, make_gates
from tests.simulator.coevolution.tug import SOURCE, TUG
from tests.support.processes import needs_posix

GENERATION_COUNT = 27


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tug")
    coevolve(TUG, GENERATION_COUNT, 1, folder, thread_count=1)
    return files(folder)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(1) as threads:
        yield threads


def test_the_docs_second_world_runs_and_its_brains_learn(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(SOURCE, {"__name__": "__main__"})
    ladder = Ladder.model_validate_json((tmp_path / "tug" / "left.ladder.json").read_bytes())
    assert len(capsys.readouterr().out.splitlines()) == len(ladder.rungs) >= 4
    line = read_ladder(tmp_path / "tug" / "left.ancestors.json")
    assert [one.generation for one in line] == [0, 25, 50, 60]
    assert line[-1].strength > line[0].strength + 25


def test_neither_threads_nor_extending_change_a_byte(tmp_path, undisturbed):
    coevolve(TUG, 3, 1, tmp_path, thread_count=2)
    coevolve(TUG, GENERATION_COUNT, 1, tmp_path, thread_count=5)
    assert files(tmp_path) == undisturbed


def test_another_seed_is_another_run(tmp_path, pool):
    one, other = (evolve(TUG, 1, seed, tmp_path / str(seed), pool) for seed in (1, 2))
    assert not {p[0].genome for p in one.pairs} & {p[0].genome for p in other.pairs}


@needs_posix
def test_a_run_killed_in_the_middle_of_saving_resumes_to_the_same_bytes(tmp_path, undisturbed):
    script = f"""{SOURCE.split("if __name__")[0]}
import os
saves = []
def die_at_the_third(descriptor):
    saves.append(descriptor)
    if len(saves) == 3:
        os.ftruncate(descriptor, 1000)
        os.kill(os.getpid(), 9)
os.fsync = die_at_the_third
coevolve(tug, {GENERATION_COUNT}, 1, Path("."))
"""
    killed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert checkpoint.load(tmp_path, TUG.name, 1).generation == 5
    games = count()
    counted = replace(TUG, play=lambda *game: (next(games), TUG.play(*game))[1])
    with ThreadPoolExecutor(1) as pool:
        evolve(counted, 12, 1, tmp_path, pool)
    # Generation 0 is played again, to check the rules, and then 6 to 12.
    assert next(games) == (1 + 7) * generations.POPULATION_SIZE
    coevolve(TUG, GENERATION_COUNT, 1, tmp_path)
    assert files(tmp_path) == undisturbed


def test_the_line_of_descent_is_a_true_chain_of_parents(tmp_path, pool, monkeypatch):
    parents, mutate = {}, generations.mutate

    def recording(genome, *arguments):
        child = mutate(genome, *arguments)
        parents[child] = genome
        return child

    monkeypatch.setattr(generations, "mutate", recording)
    run = evolve(TUG, 53, 1, tmp_path, pool)
    for side in (0, 1):
        line = run.line_of_descent(side)
        chain = [line[53]]
        while chain[-1] in parents:
            chain.append(parents[chain[-1]])
        by_generation = chain[::-1][1:]
        assert line == {n: by_generation[n] for n in (0, 25, 50, 53)}
    # Of 600 kept genomes, only those with living descendants are still stored.
    assert len(np.load(tmp_path / checkpoint.FILE_NAME)["ends"]) < 200 + 150


@pytest.mark.parametrize(
    ("world", "generation_count", "seed", "message"),
    [
        (TUG, 30, 2, "with seed 1, and this one has 2"),
        (replace(TUG, name="tug 2"), 30, 1, "with world 'tug', and this one has 'tug 2'"),
        (replace(TUG, play=lambda a, b, seed: TUG.play(b, a, seed)), 30, 1, "have changed since"),
        (TUG, 26, 1, "already at generation 27, past 26"),
    ],
)
def test_another_runs_folder_is_refused_and_kept(
    tmp_path, undisturbed, world, generation_count, seed, message
):
    for name, content in undisturbed.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(CheckpointError, match=message):
        coevolve(world, generation_count, seed, tmp_path)
    assert files(tmp_path) == undisturbed


def test_a_ladder_with_no_checkpoint_beside_it_is_not_overwritten(tmp_path):
    (tmp_path / "right.ladder.json").write_bytes(b"tuned by hand")
    with pytest.raises(CheckpointError, match=r"right\.ladder\.json would be overwritten"):
        coevolve(TUG, 1, 1, tmp_path)
    assert files(tmp_path) == {"right.ladder.json": b"tuned by hand"}


def test_each_side_breeds_in_proportion_to_its_own_fitness_and_pairs_at_random(pool):
    run = generations.found(TUG, 1, pool)
    fitness = np.zeros_like(run.fitness)
    fitness[[0, 1], 0], fitness[[1, 2], 1] = (3, 1), (1, 1)
    origins = [{pair[side].line: n for n, pair in enumerate(run.pairs)} for side in (0, 1)]
    parents = Counter(
        (origins[0][first.line], origins[1][second.line])
        for seed in range(10)
        for first, second in generations.next_generation(
            TUG, replace(run, seed=seed, fitness=fitness), pool
        ).pairs
    )
    assert parents == pytest.approx({(0, 1): 375, (0, 2): 375, (1, 1): 125, (1, 2): 125}, abs=45)


def test_a_damaged_or_newer_checkpoint_is_refused(tmp_path, undisturbed, monkeypatch):
    path, whole = tmp_path / checkpoint.FILE_NAME, undisturbed[checkpoint.FILE_NAME]
    for content in (b"", b"notes", whole[:-100], whole[:5000] + bytes(50) + whole[5050:]):
        path.write_bytes(content)
        with pytest.raises(CheckpointError, match="is damaged"):
            coevolve(TUG, 30, 1, tmp_path)
    path.write_bytes(whole)
    monkeypatch.setattr(checkpoint, "FORMAT_VERSION", 0)
    with pytest.raises(CheckpointError, match="with format_version 1, and this one has 0"):
        coevolve(TUG, 30, 1, tmp_path)


@pytest.mark.parametrize("fitness", [-1, float("nan"), float("inf")])
def test_a_worlds_bad_fitness_is_named(tmp_path, fitness):
    with pytest.raises(ValueError, match="tug: fitness must be finite and 0 or more"):
        coevolve(replace(TUG, play=lambda *_: Score((1, fitness))), 1, 1, tmp_path)


def test_a_world_in_which_nothing_matters_gives_one_rung(tmp_path):
    coevolve(replace(TUG, play=lambda *_: Score((0, 0))), 1, 1, tmp_path)
    (rung,) = Ladder.model_validate_json((tmp_path / "left.ladder.json").read_bytes()).rungs
    assert (rung.level, rung.skip_chance) == (0.5, 0)


def rungs_of(*contenders, noise=0.1):
    """Each is a generation, a skip chance, and its fitness against a weak and a strong opponent."""
    means = np.array([one[2:] for one in contenders], float)
    fitness = means[:, :, None] + np.random.default_rng(1).normal(0, noise, (*means.shape, 50))
    brains = [Contender(one[0], Brain(make_gates(), 1, 1, one[1])) for one in contenders]
    return choose_rungs(brains, fitness)


def test_rungs_follow_strength_and_not_age_and_skipping_fills_a_gap():
    rungs = rungs_of((0, 0, 12, 8), (25, 0, 32, 28), (50, 0, 27, 23), (25, 0.5, 22, 18))
    names = ["generation 0", "generation 25, skipping 50%", "generation 50", "generation 25"]
    assert [rung.name for rung in rungs] == names
    assert [rung.level for rung in rungs] == pytest.approx([0, 0.5, 0.75, 1], abs=0.01)


def test_a_near_tie_is_dropped_and_the_real_ancestor_kept():
    rungs = rungs_of((0, 0, 10, 10), (25, 0, 19.5, 19.5), (50, 0.5, 20, 20), (50, 0, 30, 30))
    assert [rung.name for rung in rungs] == ["generation 0", "generation 25", "generation 50"]


def test_a_lead_that_noise_could_explain_is_a_tie():
    assert len(rungs_of((0, 0, 10, 10), (25, 0, 11, 11), noise=10)) == 1


def test_a_brain_that_does_worse_against_a_weak_opponent_is_no_step_up():
    rungs = rungs_of((0, 0, 20, 10), (25, 0, 18, 30), (50, 0, 40, 40))
    assert [rung.generation for rung in rungs] == [0, 50]


@needs_posix
def test_the_command_goes_on_after_ctrl_c_and_refuses_another_seed(tmp_path):
    options = ["coevolve", "--out", str(tmp_path), "--seed", "3", "--generations"]
    script = f"""
import os, signal
from evenmatch_service.cli.main import app
from evenmatch_sim.coevolution import checkpoint
signal.signal(signal.SIGINT, signal.default_int_handler)
save = checkpoint.save
checkpoint.save = lambda *run: (save(*run), os.kill(os.getpid(), signal.SIGINT))
app({[*options, "2000"]!r})
"""
    stopped = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert stopped.returncode == 130
    assert b"Run the same command again" in stopped.stderr
    assert b"Traceback" not in stopped.stderr

    result = CliRunner().invoke(app, [*options, "1", "--threads", "2"])
    assert result.exit_code == 0, result.output
    for side in ("predator", "swarm"):
        ladder = Ladder.model_validate_json((tmp_path / f"{side}.ladder.json").read_bytes())
        assert ladder.made_by == "evenmatch coevolve --generations 1 --seed 3"
        assert all(rung.name in result.stdout for rung in ladder.rungs)
    for chart in ("survivors", "density", "cross-play"):
        assert (tmp_path / f"{chart}.png").read_bytes().startswith(b"\x89PNG")

    refused = CliRunner().invoke(app, ["coevolve", "--out", str(tmp_path), "--seed", "4"])
    assert refused.exit_code == 1
    assert "with seed 3, and this one has 4" in refused.stderr
