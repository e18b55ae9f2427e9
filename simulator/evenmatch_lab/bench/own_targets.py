"""Measures how near each content of a level sheet is held to its own target."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evenmatch_lab.bench.playthroughs import SLOPES
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.direction.own_targets import (
    KNOB,
    PLAYER_COUNT,
    draw_stages,
    play,
    sheet_of,
)

REACH = 0.05
_GAME = f'name = "sheet"\ncontents = "levels.csv"\ndirector.knobs.{KNOB}.range = [0, 1]'
_ORDERS = {"Shuffled": False, "Retried": True}
_LEGEND = f"""
A miss is how far a content's mean true chance is from its own target, for the
later half of {PLAYER_COUNT} newcomers. There are ten contents, with targets from 0.2 to
0.95 and unequal difficulties and slopes. The workaround passes target_win_rate
in each request. All tries include the help that a run of losses brings."""


class Misses(NamedTuple):
    """The true chance less the target, by target."""

    first_tries: dict[float, float]
    all_tries: dict[float, float]


def measure(seed: int, *, retries: bool, told: bool) -> Misses:
    rng = np.random.default_rng(seed)
    stages = draw_stages(rng)
    sheet = sheet_of(stages, with_targets=told).encode()
    director = LocalClient(parse_game(_GAME.encode(), "bench", lambda _: sheet), seed)
    first_tries, all_tries = defaultdict(list), defaultdict(list)
    slope = SLOPES[seed % len(SLOPES)]
    for stage, chance, is_first in play(
        director, stages, slope, rng, retries=retries, asks=not told
    ):
        all_tries[stage.target].append(chance - stage.target)
        if is_first:
            first_tries[stage.target].append(chance - stage.target)
    return Misses(*({t: fmean(it[t]) for t in sorted(it)} for it in (first_tries, all_tries)))


def run(seeds: range) -> None:
    jobs = {
        (retries, told, seed): partial(measure, seed, retries=retries, told=told)
        for retries in _ORDERS.values()
        for told in (False, True)
        for seed in seeds
    }
    measured = run_all("Own targets", jobs)

    def misses(retries: bool, told: bool, tries: str) -> list[float]:
        runs = (getattr(measured[retries, told, seed], tries) for seed in seeds)
        return [abs(miss) for run in runs for miss in run.values()]

    rows = []
    for order, retries in _ORDERS.items():
        for tries in Misses._fields[: 1 + retries]:
            theirs, ours = (misses(retries, told, tries) for told in (False, True))
            name = f"{order}: {tries.replace('_', ' ')}" if retries else order
            worst = f"{'*' * (max(ours) > REACH)}{max(ours):.3f}"
            held = f"{sum(miss <= REACH for miss in ours)} of {len(ours)}"
            rows.append([name, f"{fmean(theirs):.3f}", f"{fmean(ours):.3f}", worst, held])
    print_table(("Own targets", "Workaround's miss", "Mean miss", "Worst", f"Within {REACH}"), rows)
    out.print(_LEGEND + "\n")
