"""A whole run: evolve, rank the line of descent, and write the ladders and charts."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numba
import numpy as np

from evenmatch_sim.coevolution import checkpoint
from evenmatch_sim.coevolution.charts import cross_play_chart, history_chart
from evenmatch_sim.coevolution.checkpoint import CheckpointError, replace_file
from evenmatch_sim.coevolution.cross_play import Progress, cross_play
from evenmatch_sim.coevolution.generations import (
    Floats,
    Run,
    Stream,
    found,
    next_generation,
    stream,
)
from evenmatch_sim.coevolution.ranking import Contender, choose_rungs, panel, shortlist
from evenmatch_sim.coevolution.world import World
from evenmatch_sim.markov.ladder import Rung, ladder_text
from evenmatch_sim.markov.network import Brain, live_gates

SAVE_INTERVAL = 5
GAMES_PER_ANCESTOR = 240
"""In cross-play, shared among its opponents. No pair plays fewer than 1 or more than 30."""
MAX_PAIR_GAMES = 30
MAX_TRIAL_GAMES = 100
MIN_TRIAL_GAMES = 10
MAX_WRITTEN_ANCESTORS = 21


@contextmanager
def _no_progress(_stage: str, _size: int) -> Iterator[Callable[[int], None]]:
    yield lambda _: None


def coevolve(
    world: World,
    generation_count: int,
    seed: int,
    folder: Path,
    *,
    made_by: str = "",
    thread_count: int | None = None,
    progress: Progress = _no_progress,
) -> dict[str, list[Rung]]:
    """Goes on from the folder's checkpoint, if it has one. Returns each side's ladder by its name.

    What it writes depends on neither the thread count nor on where it was interrupted.
    Raises CheckpointError, having changed nothing, if the folder is another run's.
    """
    if generation_count < 1:
        raise ValueError(f"generation_count must be at least 1, got {generation_count}")
    with ThreadPoolExecutor(thread_count or core_count()) as pool:
        run = evolve(world, generation_count, seed, folder, pool, progress)
        lines = [_ancestors(world, run, side) for side in (0, 1)]
        means = _mean_scores(world, run, lines, pool, progress)
        strengths = means[:, :, 0].mean(axis=1), means[:, :, 1].mean(axis=0)
        ladders = {}
        for number, side in enumerate(world.sides):
            contenders = shortlist(lines[number], strengths[number], side.max_skip_chance)
            opponents = panel(lines[1 - number], strengths[1 - number])
            fitness = _trials(world, run, number, _brains(contenders), opponents, pool, progress)
            ladders[side.name] = choose_rungs(contenders, fitness)
    for number, (name, rungs) in enumerate(ladders.items()):
        replace_file(folder / f"{name}.ladder.json", ladder_text(rungs, made_by).encode())
        by_age = _by_age(lines[number], strengths[number])
        replace_file(folder / f"{name}.ancestors.json", ladder_text(by_age, made_by).encode())
    _write_charts(world, run, means, folder)
    return ladders


def core_count() -> int:
    """Those that this process may use."""
    return int(numba.config.NUMBA_DEFAULT_NUM_THREADS)  # type: ignore[attr-defined]


def evolve(
    world: World,
    generation_count: int,
    seed: int,
    folder: Path,
    pool: Executor,
    progress: Progress = _no_progress,
) -> Run:
    folder.mkdir(parents=True, exist_ok=True)
    run = checkpoint.load(folder, world.name, seed)
    if run is None:
        _refuse_to_overwrite(world, folder)
    elif run.generation > generation_count:
        raise CheckpointError(
            f"{folder} is already at generation {run.generation}, past {generation_count}."
            " Ask for at least that many, or choose another folder."
        )
    elif not np.array_equal(found(world, seed, pool).history[0], run.history[0]):
        raise CheckpointError(
            f"{folder} is of a run whose first generation scored otherwise, so the world's rules,"
            " or NumPy's random streams, have changed since. Choose another folder."
        )
    with progress("Generations", generation_count) as advance_to:
        if run is None:
            run = found(world, seed, pool)
            checkpoint.save(folder, world.name, run)
        advance_to(run.generation)
        while run.generation < generation_count:
            run = next_generation(world, run, pool)
            if run.generation % SAVE_INTERVAL == 0 or run.generation == generation_count:
                checkpoint.save(folder, world.name, run)
            advance_to(run.generation)
    return run


def _refuse_to_overwrite(world: World, folder: Path) -> None:
    for side in world.sides:
        if (path := folder / f"{side.name}.ladder.json").exists():
            raise CheckpointError(
                f"{path} would be overwritten, and no checkpoint is beside it."
                " Move it, or choose another folder."
            )


def _ancestors(world: World, run: Run, side: int) -> list[Contender]:
    """Without the gates that cannot affect a motor, which no game needs to fetch or run."""
    ancestors = []
    for generation, genome in run.line_of_descent(side).items():
        brain = world.sides[side].brain(genome)
        pruned = brain._replace(gates=brain.gates[live_gates(brain)[0]])
        ancestors.append(Contender(generation, pruned))
    return ancestors


def _brains(contenders: Sequence[Contender]) -> list[Brain]:
    return [one.brain for one in contenders]


def _seeds(run: Run, purpose: Stream, count: int) -> list[int]:
    return [int(seed) for seed in stream(run.seed, purpose).integers(1 << 32, size=count)]


def _mean_scores(
    world: World, run: Run, lines: list[list[Contender]], pool: Executor, progress: Progress
) -> Floats:
    """By (first side's ancestor, second side's ancestor, score)."""
    game_count = min(math.ceil(GAMES_PER_ANCESTOR / len(lines[0])), MAX_PAIR_GAMES)
    seeds = _seeds(run, Stream.CROSS_PLAY, game_count)
    with progress("Cross-play", len(lines[0])) as advance_to:
        brains = _brains(lines[0]), _brains(lines[1])
        return np.asarray(cross_play(world, brains, seeds, pool, advance_to).mean(axis=2))


def _trials(
    world: World,
    run: Run,
    side: int,
    brains: list[Brain],
    opponents: list[Brain],
    pool: Executor,
    progress: Progress,
) -> Floats:
    """Fitness by (brain, opponent, game), on seeds that had no part in the shortlist."""
    # A short run is a try-out, and should not wait long for its ranking.
    game_count = min(max(run.generation, MIN_TRIAL_GAMES), MAX_TRIAL_GAMES)
    seeds = _seeds(run, Stream.TRIALS, game_count)
    both = (opponents, brains) if side else (brains, opponents)
    with progress(f"Rungs of the {world.sides[side].name}", len(both[0])) as advance_to:
        fitness = cross_play(world, both, seeds, pool, advance_to)[..., side]
    return fitness.swapaxes(0, 1) if side else fitness


def _by_age(line: Sequence[Contender], strengths: Floats) -> list[Rung]:
    """Evenly spaced ancestors and the last, whose levels give their age and not their strength."""
    stride = math.ceil((len(line) - 1) / (MAX_WRITTEN_ANCESTORS - 1))
    rungs = []
    for n in (*range(0, len(line) - 1, stride), len(line) - 1):
        one, strength = line[n], round(float(strengths[n]), 3)
        level = one.generation / line[-1].generation
        rungs.append(Rung(one.name, level, one.brain, one.generation, strength))
    return rungs


def _write_charts(world: World, run: Run, means: Floats, folder: Path) -> None:
    sides = [side.name for side in world.sides]
    for column, (name, label) in enumerate(world.measures, start=len(sides)):
        title = f"{name.capitalize()} through the generations, seed {run.seed}"
        replace_file(folder / f"{name}.png", history_chart(run.history[:, column], title, label))
    title, label = f"Cross-play of the ancestors, seed {run.seed}", f"Fitness of the {sides[1]}"
    chart = cross_play_chart(means[:, :, 1], list(run.line_of_descent(0)), sides, title, label)
    replace_file(folder / "cross-play.png", chart)
