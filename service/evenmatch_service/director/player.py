"""One player's standing with the director, and the encounters that they have open."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple, TypeVar

from evenmatch_service import ids
from evenmatch_service.director import mix
from evenmatch_service.director.choice import Wish, choose
from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.observation import observe
from evenmatch_service.director.skill import Skill
from evenmatch_service.game.direction import Direction
from evenmatch_service.ids import Status

MAX_OPEN_ENCOUNTERS = 64

T = TypeVar("T")


class Result(IntEnum):
    WON = 1
    LOST = 2
    QUIT = 3
    CANCELLED = 4


class Brief(NamedTuple):
    """What the game asks of one encounter. None leaves a matter to the game file."""

    content: str = ""
    target_win_rate: float | None = None
    opponent_level: float | None = None
    ally_level: float | None = None
    min_opponent_level: float | None = None
    max_opponent_level: float | None = None


class Encounter(NamedTuple):
    serial: int
    nonce: int
    request: int
    """A digest of the request id that began it; 0 for none."""
    brief: Brief
    target: float
    opponent_level: float
    ally_level: float | None
    """None in a game without an ally."""
    win_chance: float
    saturated: bool
    content_estimate: tuple[float, float]
    """What was known of the content at the start, so that ending needs no look at its record."""
    too_hard: bool = False


class EndRequest(NamedTuple):
    encounter_id: str
    result: Result | None
    """None if the game gave no result that we know."""
    margin: float | None = None
    assisted: bool = False


class EndResult(NamedTuple):
    status: Status
    message: str = ""
    encounter: Encounter | None = None
    """Set if it was recorded."""
    lesson: Lesson | None = None
    """Set if it counted as a win or a loss."""


NOT_ISSUED = EndResult(Status.UNKNOWN_ID, "encounter_id was not issued to this player")


@dataclass
class Player:
    secret: bytes
    skill: Skill
    encounters: list[Encounter] = field(default_factory=list)
    """The open ones, oldest first."""
    begin_count: int = 0
    last_levels: tuple[float | None, float | None] = (None, None)
    """The latest opponent and ally levels that no request fixed: where the next step starts."""
    active_at: int = 0
    """When they last played, in Unix time; 0 if that is not known."""
    frozen: bool = False
    pinned_levels: tuple[float | None, float | None] = (None, None)

    @property
    def tag(self) -> int:
        """Tells players apart. It is random, so it names none."""
        return zlib.crc32(self.secret)

    def begin(
        self,
        direction: Direction,
        knowledge: Knowledge,
        content: Content | None,
        brief: Brief,
        request: int,
        nonce: int,
        *,
        use_defaults: bool = False,
    ) -> Encounter:
        """Chooses levels and opens an encounter. Past the cap, the oldest expires uncounted."""
        wish = self._wish(direction, brief)
        if use_defaults or not direction.adapt:
            wish = _as_authored(wish, direction.default_level)
        if not use_defaults and self.pinned_levels != (None, None):
            opponent_pin, ally_pin = self.pinned_levels
            wish = replace(
                wish,
                opponent_level=_either(opponent_pin, wish.opponent_level),
                ally_level=_either(ally_pin, wish.ally_level),
            )
        choice = choose(self.skill, knowledge, content, wish)
        ally_level = choice.ally_level if direction.ally else None
        # A scripted boss at a fixed level must not drag the encounters after it along.
        if not use_defaults:
            self.last_levels = (
                choice.opponent_level if brief.opponent_level is None else self.last_levels[0],
                ally_level if brief.ally_level is None else self.last_levels[1],
            )
        encounter = Encounter(
            self.begin_count,
            nonce,
            request,
            brief,
            wish.target,
            choice.opponent_level,
            ally_level,
            choice.win_chance,
            choice.saturated,
            (content.estimate, content.precision) if content else (0.0, 0.0),
            choice.too_hard,
        )
        self.encounters = [*self.encounters, encounter][-MAX_OPEN_ENCOUNTERS:]
        self.begin_count += 1
        return encounter

    def begun_for(self, request: int) -> Encounter | None:
        """The encounter of an earlier request, if it is still open."""
        return next((e for e in self.encounters if e.request == request), None)

    def id_of(self, encounter: Encounter) -> str:
        return ids.issue(self.secret, encounter.serial, encounter.nonce)

    def end(
        self, direction: Direction | None, knowledge: Knowledge, ending: EndRequest
    ) -> EndResult:
        """Changes nothing unless the status is RECORDED. With no direction, nothing is learned."""
        number = ids.recognise(self.secret, ending.encounter_id)
        if number is None or number[0] >= self.begin_count:
            return NOT_ISSUED
        encounter = next((e for e in self.encounters if (e.serial, e.nonce) == number), None)
        if encounter is None:
            message = "encounter_id was closed earlier, by EndEncounter or by expiry"
            return EndResult(Status.ALREADY_CLOSED, message)
        if ending.result is None:
            results = ", ".join(f"RESULT_{result.name}" for result in Result)
            return EndResult(Status.INVALID, f"result must be one of {results}")
        if ending.margin is not None and not 0 <= ending.margin <= 1:
            return EndResult(Status.INVALID, f"margin must be in [0, 1], got {ending.margin}")
        self.encounters.remove(encounter)
        if not direction or self.frozen or (won := _counts_as_win(direction, ending)) is None:
            return EndResult(Status.RECORDED, "", encounter)
        # The margin of a quit or an assisted encounter says nothing of how it would have ended.
        margin = None if ending.result is Result.QUIT or ending.assisted else ending.margin
        name = encounter.brief.content
        content = Content.view(name, *encounter.content_estimate) if name else None
        levels = encounter.opponent_level, encounter.ally_level
        lesson = observe(self.skill, knowledge, content, *levels, won, margin, encounter.target)
        if name and direction.content == "preserve":
            fixed = direction.opponent_level, encounter.brief.opponent_level, self.pinned_levels[0]
            free = direction.adapt and all(level is None for level in fixed)
            excess, steered = (
                encounter.win_chance - encounter.target,
                free and not encounter.saturated,
            )
            self.skill.surplus = mix.surplus_after(self.skill.surplus, excess, steered)
        return EndResult(Status.RECORDED, "", encounter, lesson)

    def _wish(self, direction: Direction, brief: Brief) -> Wish:
        def within_game(level: float) -> float:
            return min(max(level, direction.min_opponent_level), direction.max_opponent_level)

        return Wish(
            target=_either(brief.target_win_rate, direction.target(self.skill.encounter_count)),
            has_ally=direction.ally,
            opponent_level=_either(brief.opponent_level, direction.opponent_level),
            ally_level=_either(brief.ally_level, direction.ally_level),
            floor=within_game(_either(brief.min_opponent_level, 0.0)),
            ceiling=within_game(_either(brief.max_opponent_level, 1.0)),
            max_step=direction.max_step,
            previous_opponent_level=self.last_levels[0],
            previous_ally_level=self.last_levels[1],
            content_mode=direction.content,
            opponent_rungs=direction.opponent_ladder.levels if direction.opponent_ladder else (),
            ally_rungs=direction.ally_ladder.levels if direction.ally_ladder else (),
        )


def _either(asked: float | None, otherwise: T) -> float | T:
    return otherwise if asked is None else asked


def _as_authored(wish: Wish, default_level: float) -> Wish:
    """What the game itself fixes or narrows is part of how it was authored, so that stays."""
    opponent_level = min(max(default_level, wish.floor), wish.ceiling)
    return replace(
        wish,
        opponent_level=_either(wish.opponent_level, opponent_level),
        ally_level=_either(wish.ally_level, default_level),
    )


def _counts_as_win(direction: Direction, ending: EndRequest) -> bool | None:
    """None if it counts as neither a win nor a loss."""
    verdicts = {"win": True, "loss": False, "ignore": None}
    match ending.result:
        case Result.WON:
            return verdicts[direction.assisted_wins] if ending.assisted else True
        case Result.LOST:
            return False
        case Result.QUIT:
            return verdicts[direction.quits]
    return None
