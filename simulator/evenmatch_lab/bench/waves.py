"""The waves of `evenmatch bench adaptation`."""

from __future__ import annotations

from functools import partial
from statistics import fmean
from typing import NamedTuple

from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.adaptation.waves import HORDES, Bandit, EvenMix, Spawner, play

_TARGET_SHARE = 0.4
_BASELINES = {"even": EvenMix, "bandit": Bandit}
_METHODS = (*_BASELINES, "Evenmatch")


class Figures(NamedTuple):
    found: float
    found_again: float
    """The share of players whose best species reached the target: at first, and after a change."""
    most: float
    least: float
    """Of any species, against any player."""
    spent: float


def measure(kind: str, method: str, seeds: range) -> Figures:
    horde = HORDES[kind]
    game = parse_game(horde.game().encode(), "bench")

    def spawner(seed: int) -> Spawner:
        if method in _BASELINES:
            return _BASELINES[method](horde.named_costs, seed)
        return LocalClient(game, seed)

    players = [play(horde, spawner(seed), seed) for seed in seeds]
    return Figures(
        fmean(played.first >= _TARGET_SHARE for played in players),
        fmean(played.second >= _TARGET_SHARE for played in players),
        max(played.most for played in players),
        min(played.least for played in players),
        fmean(played.spent for played in players),
    )


def run(seeds: range) -> None:
    jobs = {(k, m): partial(measure, k, m, seeds) for k in HORDES for m in _METHODS}
    print_table(
        ["Waves", "Mix", "Found", "Again", "Most", "Least", "Spent"],
        (
            [kind if method == _METHODS[0] else "", method, *(f"{each:.1%}" for each in figures)]
            for (kind, method), figures in run_all("Waves", jobs).items()
        ),
    )
    out.print("\nOne species is twice as good for its cost. Found is the share of players for whom")
    out.print("it had 40% of the budget over waves 16 to 20. Again is the same after a change.")
    out.print("Most and Least are the extremes of any species' share over 20 waves. The targets")
    out.print("are at most 60%, and with four species at least 5%.")
