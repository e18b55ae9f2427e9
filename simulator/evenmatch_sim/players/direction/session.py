"""One simulated game, whose players meet a director one encounter at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Unpack

import numpy as np

from evenmatch_client import Brief, Director, Encounter, Result
from evenmatch_sim.players.direction.cohort import NEUTRAL_ALLY, soft_margin

SKILLS = (0.45, 0.75)
SURE_WIN, SURE_LOSS = -50.0, 50.0
"""Extras, in logits, that no level can offset."""
MOST_TRIES = 60


class Try(NamedTuple):
    player: str
    content: str
    opponent_level: float
    chance: float
    """The true one."""
    won: bool


class Host(Protocol):
    """Runs a method of setting levels, for one game at a time."""

    def start(self, settings: str, log: Sequence[Try]) -> Director:
        """A new game with these lines under [director], which starts from the log if any."""

    def advance(self, seconds: float) -> None:
        """Moves the game's clock on."""

    def anonymous(self, name: str) -> str:
        """The id of a player who signed in with a public key."""

    def evolution_share(self, player: str) -> float:
        """How far the player's enemies are bred from the authored, at 0, to the fittest, at 1."""


@dataclass(slots=True)
class Person:
    """A simulated player."""

    name: str
    skill: float


class Session:
    """The true chance of a win is `sigmoid(slope * (skill - level) - extra)`."""

    def __init__(self, host: Host, slope: float, seed: int) -> None:
        self.host = host
        self.slope = slope
        self.rng = np.random.default_rng(seed)
        self.ally_weight = 0.0
        self.has_margins = False
        self.director: Director
        self._person_count = 0

    def start(self, settings: str = "", log: Sequence[Try] = ()) -> None:
        self.director = self.host.start(settings, log)

    def people(
        self, count: int, skills: tuple[float, float] = SKILLS, *, anonymous: bool = False
    ) -> list[Person]:
        """Newcomers whose skills are spread evenly over the range, in a random order."""
        shares = (self.rng.permutation(count) + 0.5) / count
        people = []
        for share in shares.tolist():
            self._person_count += 1
            name = f"simulated-{self._person_count}"
            skill = skills[0] + share * (skills[1] - skills[0])
            people.append(Person(self.host.anonymous(name) if anonymous else name, skill))
        return people

    def chance(self, person: Person, encounter: Encounter, extra: float = 0.0) -> float:
        return 0.5 + 0.5 * math.tanh(0.5 * self._logit(person, encounter, extra))

    def play(
        self,
        person: Person,
        extra: float = 0.0,
        on_loss: Result | None = Result.LOST,
        **brief: Unpack[Brief],
    ) -> Try:
        """A loss is reported as `on_loss`, or never ended if that is None."""
        encounter = self.director.begin_encounter(person.name, **brief)
        return self.finish(person, encounter, extra, on_loss, brief.get("content", ""))

    def finish(
        self,
        person: Person,
        encounter: Encounter,
        extra: float = 0.0,
        on_loss: Result | None = Result.LOST,
        content: str = "",
    ) -> Try:
        hidden = self._logit(person, encounter, extra) + self.rng.logistic()
        if result := Result.WON if hidden > 0.0 else on_loss:
            margin = soft_margin(abs(hidden)) if self.has_margins else None
            self.director.end_encounter(person.name, encounter.id, result, margin=margin)
        chance = self.chance(person, encounter, extra)
        return Try(person.name, content, encounter.opponent_level, chance, hidden > 0.0)

    def retry(self, person: Person, content: str, extra: float) -> list[Try]:
        """Plays a content until it is won."""
        tries = [self.play(person, extra, content=content)]
        while not tries[-1].won and len(tries) < MOST_TRIES:
            tries.append(self.play(person, extra, content=content))
        return tries

    def ordinary(self, person: Person, count: int) -> list[Try]:
        """Fights on maps that are all alike."""
        maps = self.rng.integers(6, size=count).tolist()
        return [self.play(person, content=f"map-{number}") for number in maps]

    def warm_up(self, person_count: int = 20, fight_count: int = 30) -> list[Person]:
        """Gives the game a past of ordinary fights, and returns its veterans."""
        veterans = self.people(person_count)
        for veteran in veterans:
            self.ordinary(veteran, fight_count)
        return veterans

    def _logit(self, person: Person, encounter: Encounter, extra: float) -> float:
        support = self.ally_weight * (encounter.ally_level - NEUTRAL_ALLY)
        return self.slope * (person.skill + support - encounter.opponent_level) - extra
