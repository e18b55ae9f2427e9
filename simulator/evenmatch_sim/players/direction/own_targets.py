"""A simulated game whose contents each have their own target, difficulty and range."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_client import Director, Result
from evenmatch_sim.players.direction.session import MOST_TRIES

KNOB = "strength"
TARGETS = (0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
PLAYER_COUNT = 600
_SKILLS = (0.45, 0.65)
_WIDTHS = (0.75, 1.5)
_SHUFFLED_COUNT = 25
"""A player has about as many tries when they retry."""


class Stage(NamedTuple):
    name: str
    target: float
    ends: tuple[float, float]
    """Of its knob. A wider range gives its levels a steeper slope."""
    extra: float
    """In logits."""


class Played(NamedTuple):
    stage: Stage
    chance: float
    """The true one."""
    is_first_try: bool


def draw_stages(rng: np.random.Generator) -> list[Stage]:
    """A stage that is meant to be lost is authored harder, but only roughly as it should be."""
    targets = rng.permutation(TARGETS).tolist()
    widths = rng.permutation(np.geomspace(*_WIDTHS, len(TARGETS))).tolist()
    return [
        Stage(
            f"stage-{number}",
            target,
            (0.5 - width / 2, 0.5 + width / 2),
            float(rng.uniform(-1.0, 1.0)) - 0.5 * math.log(target / (1.0 - target)),
        )
        for number, (target, width) in enumerate(zip(targets, widths, strict=True))
    ]


def sheet_of(stages: Sequence[Stage], *, with_targets: bool) -> str:
    rows = (
        f"{name},{target if with_targets else ''},{easy},{hard}\n"
        for name, target, (easy, hard), _ in stages
    )
    return f"content,target_win_rate,{KNOB}_easy,{KNOB}_hard\n{''.join(rows)}"


def play(
    director: Director,
    stages: Sequence[Stage],
    slope: float,
    rng: np.random.Generator,
    *,
    retries: bool,
    asks: bool,
) -> Iterator[Played]:
    """Newcomers play one after another. Gives the tries of the later half of them.

    With `retries`, stages come in order, once, each until it is won. Otherwise they come at random.
    `asks` puts the stage's target in each request.
    """
    for number, skill in enumerate(rng.uniform(*_SKILLS, PLAYER_COUNT).tolist()):
        player, count = f"simulated-{number}", len(stages)
        order = range(count) if retries else rng.integers(count, size=_SHUFFLED_COUNT).tolist()
        for stage in (stages[index] for index in order):
            for earlier_tries in range(MOST_TRIES if retries else 1):
                target = stage.target if asks else None
                met = director.begin_encounter(player, content=stage.name, target_win_rate=target)
                chance = 1.0 / (1.0 + math.exp(stage.extra - slope * (skill - met.knobs[KNOB])))
                won = rng.random() < chance
                director.end_encounter(player, met.id, Result.WON if won else Result.LOST)
                if number >= PLAYER_COUNT // 2:
                    yield Played(stage, chance, not earlier_tries)
                if won:
                    break
