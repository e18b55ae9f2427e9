"""Measures parties, conditions and scores, each beside the best workaround."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean
from typing import NamedTuple, Protocol

from evenmatch_lab.bench.playthroughs import BaselineHost, DirectorHost
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_sim.players.direction import genres
from evenmatch_sim.players.direction.baselines import Staircase
from evenmatch_sim.players.direction.playthroughs import TARGET
from evenmatch_sim.players.direction.session import Host, Session

SLOPE = 12
_STAIRCASE_START = 0.45
_LEGEND = """
The staircase follows the host, and steps by the score. The workaround is the
director, told less: only the host's id, no conditions, or a win that is drawn
with the score as its chance. The slope is 12."""


class Game(Protocol):
    def __call__(self, session: Session, *, told: bool) -> Iterable[float]: ...


class Case(NamedTuple):
    game: Game
    summary: Callable[[Iterable[float]], float]
    least: float
    most: float
    is_relative: bool = False
    """The bounds are multiples of the workaround's figure."""

    def is_right(self, figure: float, workaround: Callable[[], float]) -> bool:
        return self.least <= figure / (workaround() if self.is_relative else 1.0) <= self.most


def _error(chances: Iterable[float]) -> float:
    return fmean(abs(chance - TARGET) for chance in chances)


def _first_chances(session: Session, *, told: bool) -> list[float]:
    runs = genres.endless(session, genres.around_the_chance, 30, told=told)
    return [chance for run in runs for chance, _ in run]


def _settled_scores(session: Session, *, told: bool, shape: genres.Shape) -> list[float]:
    return [score for run in genres.endless(session, shape, 60, told=told) for _, score in run[15:]]


def _mean_score(shape: genres.Shape) -> Case:
    return Case(partial(_settled_scores, shape=shape), fmean, 0.68, 0.72)


CASES = {
    "Parties: error": Case(partial(genres.co_op, strength=genres.teamwork), _error, 0, 0.1),
    "The weakest decides: error": Case(partial(genres.co_op, strength=min), _error, 0, 0.8, True),
    "Alone, after being carried": Case(genres.carried, fmean, 0.6, 0.8),
    "Gear: error": Case(genres.gear, _error, 0, 0.12),
    "Gear that does nothing: error": Case(partial(genres.gear, worth=0.0), _error, 0, 1.03, True),
    "Scores: error in the first 30": Case(_first_chances, _error, 0, 0.075),
    "Mean score: health kept": _mean_score(genres.health_kept),
    "Mean score: a narrow line": _mean_score(genres.narrow),
    "Mean score: with draws": _mean_score(genres.with_draws),
}


def measure(name: str, seeds: range, told: bool, host: Callable[[], Host] = DirectorHost) -> float:
    case = CASES[name]
    sessions = (Session(host(), SLOPE, seed) for seed in seeds)
    return fmean(case.summary(case.game(session, told=told)) for session in sessions)


def run(seeds: range) -> None:
    staircase = partial(BaselineHost, partial(Staircase, TARGET, _STAIRCASE_START))
    methods: dict[str, tuple[bool, Callable[[], Host]]] = {
        "staircase": (True, staircase),
        "workaround": (False, DirectorHost),
        "director": (True, DirectorHost),
    }
    jobs = {(n, m): partial(measure, n, seeds, *how) for n in CASES for m, how in methods.items()}
    figures, rows = run_all("Genres", jobs), []
    for name, case in CASES.items():
        stairs, theirs, ours = (figures[name, method] for method in methods)
        right = f"{case.least:g} to {case.most:g}{'x' * case.is_relative}"
        mark = "" if case.is_right(ours, partial(float, theirs)) else "*"
        rows.append([name, right, f"{stairs:.3f}", f"{theirs:.3f}", f"{mark}{ours:.3f}"])
    print_table(("Game", "Right", "Staircase", "Workaround", "Director"), rows)
    out.print(_LEGEND + "\n")
