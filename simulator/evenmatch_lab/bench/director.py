"""Runs and prints `evenmatch bench director`."""

from __future__ import annotations

from functools import partial
from statistics import fmean
from typing import NamedTuple

from evenmatch_lab.bench import genres, own_targets
from evenmatch_lab.bench.playthroughs import SLOPES, BaselineHost, measure, measure_playthrough
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.director.config import DEFAULT_CONFIG, DirectorConfig
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.direction.baselines import DeltaLogit, Staircase
from evenmatch_sim.players.direction.cohort import Study, soft_margin
from evenmatch_sim.players.direction.hindsight import EloTuning, tune_elo, tune_fixed_level
from evenmatch_sim.players.direction.play import play
from evenmatch_sim.players.direction.playthroughs import PLAYTHROUGHS, TARGET, Figure

STUDIES = {
    **{f"Slope {slope}": Study(slope) for slope in (5, 9, 12, 18)},
    "Margins": Study(12, squash=soft_margin),
    **{f"Ally {weight}": Study(12, ally_weight=weight) for weight in (0.1, 0.6, 1.5)},
}
_HEADERS = ("Game", "Fixed", "Staircase", "δ-logit", "Elo", "Director", "/ Elo", "Ally sd")
_LEGEND = """
An error is the mean distance of the true chance of a win from the target, 0.7.
The fixed level and Elo are tuned in hindsight on these very players, and the
staircase and δ-logit start where that Elo does. The director is not tuned, and
starts each seed knowing nothing.

Margins and allies are at slope 12. The baselines ignore margins and keep the
ally in the middle. An ally's weight is its range's worth beside the opponent's.
Its sd is that of one player's ally levels, averaged over players."""
_PLAYTHROUGH_HEADERS = ("Playthrough", "Right", "Staircase", "Elo", "Director")
_PLAYTHROUGH_LEGEND = """
Unless its name says otherwise, a figure is the mean true chance of a win. Seeds
take slopes 8 and 12 in turn, and Elo is tuned on the games above at each. A
figure outside the right range is marked with *."""
_NEED_SETTINGS = ("Starting knowledge", "At the floor", "One capped encounter")
"""These playthroughs are about settings, which a baseline does not have."""


class Directed(NamedTuple):
    error: float
    ally_sd: float


class BaselineErrors(NamedTuple):
    fixed: float
    staircase: float
    delta_logit: float
    elo: float


def run(seeds: range) -> None:
    out.print(f"Simulated players, seeds {seeds[0]} to {seeds[-1]}.")
    # Margins and allies change nothing for a baseline, so one run serves each slope.
    slopes = {study.slope for study in STUDIES.values()}
    baselines = run_all(
        "Baselines", {slope: partial(measure_baselines, Study(slope), seeds) for slope in slopes}
    )
    directed = run_all(
        "Director",
        {name: partial(measure_director, study, seeds) for name, study in STUDIES.items()},
    )

    def row(name: str, study: Study) -> list[str]:
        theirs, ours = baselines[study.slope], directed[name]
        figures = (f"{figure:.3f}" for figure in (*theirs, ours.error, ours.error / theirs.elo))
        return [name, *figures, f"{ours.ally_sd:.2f}" if study.ally_weight else ""]

    print_table(_HEADERS, (row(*named) for named in STUDIES.items()))
    out.print(_LEGEND + "\n")
    genres.run(seeds)
    own_targets.run(seeds)
    _print_playthroughs(seeds)


def _print_playthroughs(seeds: range) -> None:
    elos = {slope: tune_elo(Study(slope), seeds) for slope in SLOPES}
    jobs = {name: partial(_compare_on, name, elos, seeds) for name in PLAYTHROUGHS}
    rows = []
    for name, (ours, *theirs) in run_all("Playthroughs", jobs).items():
        rows.append([name, "", "", "", ""])
        for i, figure in enumerate(ours):
            cells = [_cell(figures[i]) if figures else "" for figures in (*theirs, ours)]
            rows.append([f"  {figure.name}", f"{figure.least:g} to {figure.most:g}", *cells])
    print_table(_PLAYTHROUGH_HEADERS, rows)
    out.print(_PLAYTHROUGH_LEGEND)


def _cell(figure: Figure) -> str:
    return f"{figure.value:.2f}" if figure.is_right else f"*{figure.value:.2f}"


def _compare_on(name: str, elos: dict[int, EloTuning], seeds: range) -> list[list[Figure]]:
    """The figures of the director, the staircase and Elo."""

    def staircase(slope: int) -> BaselineHost:
        return BaselineHost(partial(Staircase, TARGET, elos[slope].start))

    def elo(slope: int) -> BaselineHost:
        return BaselineHost(partial(elos[slope].director, TARGET))

    theirs = [[] if name in _NEED_SETTINGS else measure(name, h, seeds) for h in (staircase, elo)]
    return [measure_playthrough(name, seeds), *theirs]


def measure_director(
    study: Study, seeds: range, config: DirectorConfig = DEFAULT_CONFIG
) -> Directed:
    """Each seed is a new game."""
    game = parse_game(study.game().encode(), "bench")
    records = (play(LocalClient(game, seed, director=config), study, seed) for seed in seeds)
    figures = [(record.error, record.ally_levels.std(axis=1).mean()) for record in records]
    return Directed(*map(fmean, zip(*figures, strict=True)))


def measure_baselines(study: Study, seeds: range) -> BaselineErrors:
    elo = tune_elo(study, seeds)
    others = (
        tune_fixed_level(study, seeds),
        Staircase(study.target, elo.start),
        DeltaLogit(study.target, elo.start),
    )
    fixed, staircase, delta_logit = (
        fmean(play(baseline, study, seed).error for seed in seeds) for baseline in others
    )
    return BaselineErrors(fixed, staircase, delta_logit, elo.error)
