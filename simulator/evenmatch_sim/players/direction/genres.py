"""Simulated co-op, gear and endless play.

Each game is played either with what the API has for it, or with the best that a studio could do
without. It returns true chances of a win, or true mean scores, against a target of 0.7.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from evenmatch_client import Result
from evenmatch_sim.players.direction.session import Person, Session

Strength = Callable[[Sequence[float]], float]
"""A party's, from its members' skills."""
Shape = Callable[[float, np.random.Generator], float]
"""Draws a score, given the player's lead in logits."""

GEAR_WORTH = 0.3
"""Of the level range."""
_PARTY_SKILLS = (0.3, 0.6)


def teamwork(skills: Sequence[float]) -> float:
    """The best member counts for more than the rest, and numbers help."""
    mean = fmean(skills)
    return mean + 0.3 * (max(skills) - mean) + 0.1 * math.log(len(skills))


def play_together(
    session: Session, members: Sequence[Person], strength: Strength, *, told: bool = True
) -> float:
    """The first hosts. If the director is not told of the rest, it rates the host's id."""
    party = Person(members[0].name, strength([member.skill for member in members]))
    return session.play(party, teammates=[member.name for member in members[1:] if told]).chance


def co_op(session: Session, strength: Strength, *, told: bool) -> list[float]:
    """48 players in random parties of 1 to 4. Returns matches 501 to 1,500."""
    session.start()
    people, chances = session.people(48, _PARTY_SKILLS), []
    for size in session.rng.integers(1, 5, 1500).tolist():
        members = [people[i] for i in session.rng.choice(len(people), size, replace=False)]
        chances.append(play_together(session, members, strength, told=told))
    return chances[500:]


def carried(session: Session, *, told: bool) -> list[float]:
    """A weak player hosts 60 matches that a strong friend decides. Returns their next ten alone."""
    session.start()
    chances = []
    for weak, strong in zip(
        session.people(8, (0.25, 0.4)), session.people(8, (0.7, 0.85)), strict=True
    ):
        for _ in range(20):
            session.play(weak)
        for _ in range(60):
            play_together(session, [weak, strong], max, told=told)
        chances += [session.play(weak).chance for _ in range(10)]
    return chances


def gear(session: Session, worth: float = GEAR_WORTH, *, told: bool) -> list[float]:
    """30 players have new gear at each of 60 encounters. Returns the last 40 of each."""
    session.start("conditions.gear.range = [0, 100]")
    people, chances = session.people(30, (0.4, 0.7)), []
    for turn in range(60):
        for person, value in zip(people, session.rng.uniform(0, 100, 30).tolist(), strict=True):
            extra = -session.slope * worth * (value / 100 - 0.5)
            played = session.play(person, extra, conditions={"gear": value} if told else {})
            chances += [played.chance] * (turn >= 20)
    return chances


def around_the_chance(lead: float, rng: np.random.Generator) -> float:
    chance = min(max(_sigmoid(lead), 1e-3), 1.0 - 1e-3)
    return float(rng.beta(6.0 * chance, 6.0 * (1.0 - chance)))


def health_kept(lead: float, rng: np.random.Generator) -> float:
    """Damage grows with the level without limit, and often there is next to none."""
    return max(1.0 - float(rng.exponential(0.6 * math.exp(-0.5 * lead))), 0.0)


def narrow(lead: float, rng: np.random.Generator) -> float:
    """A straight line with little noise, which never reaches 0 or 1."""
    return min(max(0.6 + 0.05 * lead + float(rng.normal(0.0, 0.04)), 0.3), 0.85)


def with_draws(lead: float, rng: np.random.Generator) -> float:
    hidden = lead + float(rng.logistic())
    return 0.5 if abs(hidden) < 0.8 else float(hidden > 0.0)


def endless(
    session: Session, shape: Shape, slice_count: int, *, told: bool
) -> list[list[tuple[float, float]]]:
    """20 newcomers, one after another. Returns each one's leads, as chances, and scores.

    If the director is not told the score, it is told of a win with that chance.
    """
    session.start()
    director, runs = session.director, []
    for person in session.people(20, (0.35, 0.75)):
        runs.append(run := list[tuple[float, float]]())
        for _ in range(slice_count):
            encounter = director.begin_encounter(person.name)
            lead = session.slope * (person.skill - encounter.opponent_level)
            score = shape(lead, session.rng)
            if told:
                director.end_encounter(person.name, encounter.id, Result.SCORED, score=score)
            else:
                result = Result.WON if session.rng.random() < score else Result.LOST
                director.end_encounter(person.name, encounter.id, result)
            run.append((_sigmoid(lead), score))
    return runs


def _sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * logit)
