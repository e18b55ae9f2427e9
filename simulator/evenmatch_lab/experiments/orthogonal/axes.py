"""How many distinct difficulties the two ladders give, together and alone.

A mix's difficulty is the mean survival of all the skills, in equal shares. Among many mixes, some
differ by luck. So a survey only nominates mixes, and they are counted on fresh games.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import NamedTuple

from evenmatch_lab.experiments.orthogonal.estimates import Estimate, estimate
from evenmatch_lab.experiments.orthogonal.trials import RunAll, Stream, game_seeds
from evenmatch_sim.swarm import shipped
from evenmatch_sim.swarm.players import SKILLS
from evenmatch_sim.swarm.rounds import Round, play_round

CHECK_FACTOR = 4
"""How many times the survey's games each nominated mix then plays."""


class Mix(NamedTuple):
    """Two rungs, each counted from 0 for the weakest."""

    predator: int
    swarm: int

    def __str__(self) -> str:
        return f"{self.predator}/{self.swarm}"


Survival = Mapping[Mix, Estimate]


class Design(NamedTuple):
    """The mixes that one way of using the ladders offers."""

    name: str
    mixes: Sequence[Mix]
    distinct: Sequence[Mix]
    """Hardest first. Each differs from all the others, on fresh games."""
    hardest: Mix
    easiest: Mix


class Axes(NamedTuple):
    survey: Survival
    win_rates: Mapping[Mix, float]
    """In the survey."""
    check: Survival
    designs: Sequence[Design]
    """That of both axes is first."""


def compare_axes(run_all: RunAll, game_count: int, seed: int) -> Axes:
    """In the survey, each skill plays `game_count` games of each mix."""
    options = _options(len(shipped.ladder("predator")), len(shipped.ladder("swarm")))
    (grid,) = options["Both axes"]
    games = _play_all(run_all, "Every mix of rungs", grid, game_count, seed, Stream.SURVEY)
    survey = _survival(games)
    nominated = [nominate(name, lines, survey) for name, lines in options.items()]
    mixes = sorted({mix for d in nominated for mix in (*d.distinct, d.hardest, d.easiest)})
    count = CHECK_FACTOR * game_count
    check = _survival(_play_all(run_all, "The nominated mixes", mixes, count, seed, Stream.CHECK))
    win_rates = {mix: estimate(one.won for one in rounds).mean for mix, rounds in games.items()}
    designs = [d._replace(distinct=longest_chain(d.distinct, check)) for d in nominated]
    return Axes(survey, win_rates, check, designs)


def nominate(name: str, lines: Iterable[Sequence[Mix]], survey: Survival) -> Design:
    """The line with the most distinct mixes in the survey, and then the widest range."""

    def design(line: Sequence[Mix]) -> Design:
        ranked = sorted(line, key=survey.__getitem__)
        return Design(name, line, longest_chain(ranked, survey), ranked[0], ranked[-1])

    def merit(one: Design) -> tuple[int, float]:
        return len(one.distinct), survey[one.easiest].mean - survey[one.hardest].mean

    return max(map(design, lines), key=merit)


def longest_chain(mixes: Sequence[Mix], survival: Survival) -> list[Mix]:
    """The most mixes that, in the order given, each outlast all those before."""
    chains: list[list[Mix]] = []
    for mix in mixes:
        below = (chain for chain in chains if survival[mix].exceeds(survival[chain[-1]]))
        chains.append([*max(below, key=len, default=[]), mix])
    return max(chains, key=len)


def _options(predator_count: int, swarm_count: int) -> dict[str, list[list[Mix]]]:
    """For each design, the lines of mixes that it may choose one of."""
    predators, swarms = range(predator_count), range(swarm_count)
    top = max(predator_count, swarm_count) - 1
    diagonal = [
        Mix(round(rank * predators[-1] / top), round(rank * swarms[-1] / top))
        for rank in range(top + 1)
    ]
    return {
        "Both axes": [[Mix(p, s) for p in predators for s in swarms]],
        "Predator alone": [[Mix(p, s) for p in predators] for s in swarms],
        "Swarm alone": [[Mix(p, s) for s in swarms] for p in predators],
        "Same rank": [diagonal],
    }


def _play_all(
    run_all: RunAll, label: str, mixes: Sequence[Mix], game_count: int, seed: int, stream: Stream
) -> dict[Mix, list[Round]]:
    count = game_count * len(SKILLS)
    return run_all(
        label, {mix: partial(_play, mix, game_seeds(count, seed, stream, *mix)) for mix in mixes}
    )


def _play(mix: Mix, seeds: Sequence[int]) -> list[Round]:
    predator, swarm = shipped.ladder("predator")[mix.predator], shipped.ladder("swarm")[mix.swarm]
    return [
        play_round(seed, predator.brain, swarm.brain, skill)
        for seed, skill in zip(seeds, cycle(SKILLS.values()))
    ]


def _survival(games: Mapping[Mix, Sequence[Round]]) -> Survival:
    return {mix: estimate(one.survival_s for one in rounds) for mix, rounds in games.items()}
