"""A campaign, a tutorial and a boss, as a crowd of simulated players meets them in one game."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evenmatch_client import Encounter
from evenmatch_sim.players.direction.cohort import sigmoid
from evenmatch_sim.players.direction.playthroughs import play_campaign
from evenmatch_sim.players.direction.preview import Cast
from evenmatch_sim.players.direction.session import SURE_WIN, Host, Person, Session, Try

EARLY_PLAYER_COUNT = 10
"""They teach the game its contents, and are left out of the figures."""
PLAYER_COUNT = 60
STAGE_EXTRAS: list[float] = np.linspace(-2.0, 2.0, 30).tolist()
BOSS_EXTRA = 4.0
"""In logits, as the stages' are."""
LESSON_COUNT = 5
FIGHTS_BEFORE_BOSS = 20
FIGHTS_AFTER = 8

Runs = list[list[Try]]
"""Some tries of each player, in order."""


class CampaignPreview(NamedTuple):
    stages: list[Runs]
    """Each run is a player's tries at that stage."""
    without_director: list[float]
    """The players' mean chance at each stage, at the authored levels."""
    after_tutorial: Runs
    without_tutorial: Runs
    boss: Runs
    after_boss: Runs


class _CastSession(Session):
    """Its odds follow the cast's curve, which may be a game's own."""

    def __init__(self, host: Host, cast: Cast, seed: int) -> None:
        super().__init__(host, cast.slope, seed)
        self._cast = cast

    def launch(self) -> list[Person]:
        """Starts the game anew, and returns its players in the order that they come."""
        self.start()
        skills = self._cast.skills[0], self._cast.skills[-1]
        return self.people(EARLY_PLAYER_COUNT, skills) + self.people(PLAYER_COUNT, skills)

    def _logit(self, person: Person, encounter: Encounter, extra: float) -> float:
        return self._cast.lead(person.skill, encounter.opponent_level, encounter.ally_level) - extra


def preview_campaign(
    host: Host, cast: Cast, authored_levels: Sequence[float], seed: int
) -> CampaignPreview:
    """`authored_levels` are the opponent's and the ally's. Each part has a new game."""
    session = _CastSession(host, cast, seed)
    people = session.launch()
    campaigns = [play_campaign(session, person, STAGE_EXTRAS) for person in people]
    stages = [list(runs) for runs in zip(*campaigns[EARLY_PLAYER_COUNT:], strict=True)]
    leads = np.array([cast.lead(p.skill, *authored_levels) for p in people[EARLY_PLAYER_COUNT:]])
    return CampaignPreview(
        stages,
        [float(sigmoid(leads - extra).mean()) for extra in STAGE_EXTRAS],
        _play_tutorial(session, LESSON_COUNT),
        _play_tutorial(session, 0),
        *_play_boss(session),
    )


def authored_curve(target: float) -> list[float]:
    """The chance at each stage for a player whose level is held where the mean is the target."""
    leads = np.linspace(-12.0, 12.0, 2401)
    curves = sigmoid(leads[:, None] - np.array(STAGE_EXTRAS))
    return list(curves[np.abs(curves.mean(axis=1) - target).argmin()].tolist())


def mean_chance(tries: Iterable[Try]) -> float:
    return fmean(each.chance for each in tries)


def chances_by_fight(runs: Runs) -> list[float]:
    """The mean chance in the first fight, the second and so on. The runs are equally long."""
    return [mean_chance(fights) for fights in zip(*runs, strict=True)]


def shares_won_by_try(runs: Runs) -> list[float]:
    """The share of the players who have won by the first try, the second and so on."""
    counts = range(1, max(map(len, runs)) + 1)
    return [fmean(run[-1].won and len(run) <= count for run in runs) for count in counts]


def was_helped(run: Sequence[Try], help_after: int | None) -> bool:
    """Whether the levels eased once help was due. At the floor, or if fixed, they cannot."""
    if help_after is None:
        return False
    return any(each.chance > run[help_after - 1].chance for each in run[help_after:])


def _play_tutorial(session: _CastSession, lesson_count: int) -> Runs:
    """Returns the ordinary fights that follow it."""
    after = []
    for person in session.launch():
        for number in range(lesson_count):
            session.play(person, SURE_WIN, content=f"lesson-{number}")
        after.append(session.ordinary(person, FIGHTS_AFTER))
    return after[EARLY_PLAYER_COUNT:]


def _play_boss(session: _CastSession) -> tuple[Runs, Runs]:
    """Returns the tries at it, and the ordinary fights that follow."""
    boss, after = [], []
    for person in session.launch():
        session.ordinary(person, FIGHTS_BEFORE_BOSS)
        boss.append(session.retry(person, "boss", BOSS_EXTRA))
        after.append(session.ordinary(person, FIGHTS_AFTER))
    return boss[EARLY_PLAYER_COUNT:], after[EARLY_PLAYER_COUNT:]
