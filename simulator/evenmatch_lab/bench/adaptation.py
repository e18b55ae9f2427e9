"""Runs and prints `evenmatch bench adaptation`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from statistics import fmean

from evenmatch_lab.bench import waves
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import fail, out, print_table
from evenmatch_service.evolution.config import DEFAULT_CONFIG, EvolutionConfig
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.adaptation import studies
from evenmatch_sim.players.adaptation.baselines import CmaEs, GeneticAlgorithm, RandomSearch
from evenmatch_sim.players.adaptation.players import PLAYERS, Bowl

_BASELINES = {"random": RandomSearch, "GA": GeneticAlgorithm, "CMA-ES": CmaEs}
_METHODS = ("random", "thesis", "GA", "CMA-ES", "adaptive")
_SHARING = "sharing"
_WAVES = "waves"


def run(seeds: range, kinds: Sequence[str]) -> None:
    known = [*PLAYERS, _SHARING, _WAVES]
    check_names(kinds, known)
    out.print(f"Simulated players, seeds {seeds[0]} to {seeds[-1]}.")
    if rows := [kind for kind in PLAYERS if kind in (kinds or known)]:
        _compare(seeds, rows)
    if _SHARING in (kinds or known):
        _measure_sharing(seeds)
    if _WAVES in (kinds or known):
        waves.run(seeds)


def check_names(kinds: Sequence[str], known: Sequence[str]) -> None:
    for kind in kinds:
        if kind not in known:
            fail(f"--player: there is no {show(kind)}. {suggest(kind, known)}")


def measure(kind: str, method: str, seeds: range, sharing: bool = True) -> studies.Mean:
    """A selection serves all the seeds as players of one game. A baseline starts afresh."""
    if method in _BASELINES:
        return studies.mean_sitting(PLAYERS[kind], seeds, _BASELINES[method])
    service = local_client(PLAYERS[kind](0), seeds[0], method, sharing)
    return studies.mean_sitting(PLAYERS[kind], seeds, lambda player, seed: service)


def first_spawns(seeds: range, earlier_count: int) -> float:
    """Each seed is a game of its own."""
    games = ((local_client(Bowl(0), seed), seed) for seed in seeds)
    return fmean(studies.first_spawns(service, seed, earlier_count) for service, seed in games)


def local_client(
    player: Bowl,
    seed: int,
    selection: str = "adaptive",
    sharing: bool = True,
    config: EvolutionConfig = DEFAULT_CONFIG,
) -> LocalClient:
    return LocalClient(
        parse_game(player.game(selection, sharing).encode(), "bench"), seed, evolution=config
    )


def _compare(seeds: range, kinds: Sequence[str]) -> None:
    methods = [method for method in _METHODS if method != "CMA-ES" or find_spec("cmaes")]
    jobs = {(k, m): partial(measure, k, m, seeds) for k in kinds for m in methods}
    means = run_all("Players and methods", jobs)

    def row(kind: str) -> list[str]:
        ours, ga = means[kind, "adaptive"], means[kind, "GA"]
        scores = (f"{means[kind, method].score:z.2f}" for method in methods)
        ratio = f"{ours.score / ga.score:.2f}" if ga.score > 0 else "-"
        return [kind, *scores, ratio, f"{ours.commonest_share:.0%}"]

    print_table(["Player", *methods, "/ GA", "Top family"], map(row, kinds))
    out.print("\nA score is the mean true fitness of all spawns: 0 by chance, 1 at the optimum.")
    out.print("The last columns are adaptive's score over the GA's, and its commonest family's")
    out.print("share of the living.")
    if "CMA-ES" not in methods:
        out.print("CMA-ES is left out: it needs `pip install cmaes`.")


def _measure_sharing(seeds: range) -> None:
    counts = (studies.EARLIER_PLAYER_COUNT, 0)
    warm, cold = run_all(
        "First spawns", {n: partial(first_spawns, seeds, n) for n in counts}
    ).values()
    jobs = {on: partial(measure, "bowl", "adaptive", seeds, on) for on in (True, False)}
    shared, alone = (mean.score for mean in run_all("Unrelated players", jobs).values())
    first = f"True fitness of the first {studies.FIRST_SPAWN_COUNT}, after {counts[0]} alike"
    print_table(
        ["Sharing", "With", "Without", "Ratio"],
        [
            [name, f"{on:.2f}", f"{off:.2f}", f"{on / off:.2f}"]
            for name, on, off in ((first, warm, cold), ("Score among unrelated", shared, alone))
        ],
    )
