"""Runs and prints `evenmatch bench offline`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import numpy as np

from evenmatch_client import Director, Evolution
from evenmatch_lab.bench.devices import Devices
from evenmatch_lab.bench.playthroughs import SLOPES, BaselineHost, DirectorHost, game_with
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.adaptation import sitting, waves
from evenmatch_sim.players.adaptation.baselines import GeneticAlgorithm
from evenmatch_sim.players.adaptation.players import PLAYERS
from evenmatch_sim.players.direction import genres
from evenmatch_sim.players.direction.baselines import Staircase
from evenmatch_sim.players.direction.cohort import Study
from evenmatch_sim.players.direction.play import play
from evenmatch_sim.players.direction.playthroughs import TARGET, play_campaign
from evenmatch_sim.players.direction.session import Session, Try

METHODS = BASELINE, SERVICE, DEVICE = "Baseline", "Service", "No server"
_SITTINGS_FOR_A_SEED = 4
_LEGEND = """
The baseline is a staircase for levels, a genetic algorithm for enemies, and an
even mix for waves. With no server, each simulated player has a device of their
own. The campaign's fallback file and the service both start from a log of 12."""


def _director(method: str, seed: int, log: Sequence[Try] = ()) -> Director:
    if method == BASELINE:
        return Staircase(TARGET, 0.45)
    return Devices(game_with("", log), seed) if method == DEVICE else DirectorHost().start("", log)


def _session(method: str, seed: int, slope: float, log: Sequence[Try] = ()) -> Session:
    session = Session(BaselineHost(partial(_director, method, seed, log)), slope, seed)
    session.start()
    return session


def _plain_error(method: str, seed: int) -> float:
    return play(_director(method, seed), Study(12), seed).error


def _score_error(method: str, seed: int) -> float:
    runs = genres.endless(_session(method, seed, 12), genres.around_the_chance, 30, told=True)
    return fmean(abs(chance - TARGET) for run in runs for chance, _ in run)


def _share_of_rise(method: str, seed: int) -> float:
    """Of 60 contents from -2 to +2 logits, each retried until won."""
    slope, extras = SLOPES[seed % len(SLOPES)], np.linspace(-2.0, 2.0, 60).tolist()
    playtest = _session(SERVICE, seed, slope)
    runs = [play_campaign(playtest, person, extras) for person in playtest.people(12)]
    log = [
        each._replace(player=f"tester-{n}")
        for n, run in enumerate(runs)
        for tries in run
        for each in tries
    ]
    session = _session(method, seed, slope, log)
    runs = [play_campaign(session, person, extras) for person in session.people(10)]
    log_odds = [[math.log(t[0].chance / (1.0 - t[0].chance)) for t in run] for run in runs]
    by_content = np.mean(log_odds, axis=0)
    fall = by_content[:12].mean() - by_content[-12:].mean()
    return float(fall) / (fmean(extras[-12:]) - fmean(extras[:12]))


def _fitness(kind: str, method: str, seed: int) -> float:
    def score(number: int) -> float:
        player = PLAYERS[kind](number)
        game = parse_game(player.game("adaptive", False).encode(), "bench")
        evolution: Evolution
        if method == BASELINE:
            evolution = GeneticAlgorithm(player, number)
        else:
            evolution = Devices(game, number) if method == DEVICE else LocalClient(game, number)
        return sitting.play(player, evolution, "simulated").score

    return fmean(score(_SITTINGS_FOR_A_SEED * seed + n) for n in range(_SITTINGS_FOR_A_SEED))


def _best_share(method: str, seed: int) -> float:
    horde = waves.HORDES["Four species"]
    game = parse_game(horde.game().encode(), "bench")
    spawner: waves.Spawner
    if method == BASELINE:
        spawner = waves.EvenMix(horde.named_costs, seed)
    else:
        spawner = Devices(game, seed) if method == DEVICE else LocalClient(game, seed)
    played = waves.play(horde, spawner, seed)
    return min(played.first, played.second)


FIGURES: dict[str, Callable[[str, int], float]] = {
    "Error, in the plain game": _plain_error,
    "Error, over the first 30 scores": _score_error,
    "Share of a campaign's rise": _share_of_rise,
    "Fitness, on the bowl": partial(_fitness, "bowl"),
    "Fitness, with choices": partial(_fitness, "choices"),
    "The best species' share of waves": _best_share,
}


def measure(name: str, method: str, seeds: range) -> float:
    return fmean(FIGURES[name](method, seed) for seed in seeds)


def run(seeds: range) -> None:
    out.print(f"Simulated players, seeds {seeds[0]} to {seeds[-1]}.")
    jobs = {(name, m): partial(measure, name, m, seeds) for name in FIGURES for m in METHODS}
    figures = run_all("Offline", jobs)
    rows = ([name, *(f"{figures[name, method]:.3f}" for method in METHODS)] for name in FIGURES)
    print_table(("Figure", *METHODS), rows)
    out.print(_LEGEND)
