"""One player's standing with the director, and the encounters that they have open."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field

from evenmatch_service import ids
from evenmatch_service.director.carried import Carried
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.content import SLOT_COUNT, Rating, tag_of
from evenmatch_service.director.encounter import (
    NOT_ISSUED,
    Brief,
    Encounter,
    EndRequest,
    EndResult,
    Result,
)
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.maths import clip
from evenmatch_service.director.model import Model
from evenmatch_service.director.policy import Levels, Steering, choose, either
from evenmatch_service.director.skill import Skill
from evenmatch_service.director.update import Observation, observe, revise
from evenmatch_service.game.direction import Direction
from evenmatch_service.ids import Status

MAX_OPEN_ENCOUNTERS = 64


@dataclass(slots=True)
class Player:
    secret: bytes
    slot: int
    credit: float
    """The weight of lessons that this player may still give the game."""
    credited_at: int = 0
    """How many encounters others had played when credit was last regained."""
    skill: Skill = field(default_factory=Skill)
    steering: Steering = field(default_factory=Steering)
    encounters: list[Encounter] = field(default_factory=list)
    """The open ones, oldest first."""
    begin_count: int = 0
    latest_played: int = 0
    """The highest serial that has been ended with a result."""
    presumed_until: int = 0
    """The serial below which open encounters have been dealt with by `presume_losses`."""
    quits_in_a_row: int = 0
    played_at: float | None = None
    """When an encounter last began, in Unix time, from which a break is measured."""
    active_at: int = 0
    """The same for retention, which a pin renews too. It is 0 if that is not known."""
    frozen: bool = False
    pinned_levels: Levels = (None, None)
    carried: Carried | None = None

    @classmethod
    def new(cls, secret: bytes, seed: int, config: DirectorConfig) -> Player:
        """The seed's low bits should differ at random between players."""
        slot = seed % SLOT_COUNT
        # An ally does not move until a win, so it starts in the upper half of its sweep.
        phase = (0.75 + 0.5 * slot / SLOT_COUNT) % 1.0
        return cls(secret, slot, config.full_credit, steering=Steering(phase))

    @property
    def tag(self) -> int:
        """Tells players apart. It is random, so it names none."""
        return zlib.crc32(self.secret)

    def presume_losses(
        self, direction: Direction | None, model: Model
    ) -> list[tuple[Encounter, Lesson]]:
        """Counts the open encounters that have been passed over as lost. Call it before `begin`.

        A game that ends only its wins would otherwise get harder without end.
        """
        passed = max(self.latest_played, self.begin_count - model.config.most_begun_ahead)
        first, self.presumed_until = self.presumed_until, max(self.presumed_until, passed)
        if not direction or self.frozen or direction.quits == "ignore":
            return []
        learned = []
        for i, encounter in enumerate(self.encounters):
            if first <= encounter.serial < passed:
                self.encounters[i] = encounter._replace(presumed_lost=True)
                learned.append((encounter, self._learn(model, encounter, won=False)))
        return learned

    def begin(
        self,
        direction: Direction,
        model: Model,
        rating: Rating | None,
        brief: Brief,
        request: int,
        nonce: int,
        now: float,
        *,
        use_defaults: bool = False,
    ) -> Encounter:
        """Chooses levels and opens an encounter. Past the cap, the oldest expires."""
        tag = tag_of(brief.content)
        if self.carried:
            self.skill.mean += self.carried.correction(self.skill, model, tag, rating)
            self.carried = None
        self.skill.turn_to(tag, model)
        if self.played_at is not None and not self.frozen:
            self.skill.rest(max(now - self.played_at, 0.0), model.config)
        self.played_at = now
        asked = brief if use_defaults else self._pinned(brief)
        if use_defaults or not direction.adapt:
            asked = _as_authored(direction, asked)
        choice = choose(self.skill, self.steering, model, direction, asked, rating)
        encounter = Encounter(self.begin_count, nonce, request, brief, rating, *choice)
        self.encounters = [*self.encounters, encounter][-MAX_OPEN_ENCOUNTERS:]
        self.begin_count += 1
        return encounter

    def begun_for(self, request: int) -> Encounter | None:
        """The encounter of an earlier request, if it is still open."""
        return next((e for e in self.encounters if e.request == request), None)

    def id_of(self, encounter: Encounter) -> str:
        return ids.issue(self.secret, encounter.serial, encounter.nonce)

    def end(self, direction: Direction | None, model: Model, ending: EndRequest) -> EndResult:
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
        return self.close(direction, model, encounter, ending)

    def close(
        self, direction: Direction | None, model: Model, encounter: Encounter, ending: EndRequest
    ) -> EndResult:
        """As `end`, for an open encounter and an ending that is known to be valid."""
        self.encounters.remove(encounter)
        if not direction or self.frozen:
            return EndResult(Status.RECORDED, "", encounter)
        won = _counts_as_win(direction, ending)
        if encounter.presumed_lost:
            self._correct(model, encounter, won)
        if won is None or encounter.presumed_lost:
            return EndResult(Status.RECORDED, "", encounter, won)

        self.latest_played = max(self.latest_played, encounter.serial)
        config, is_quit, weight = model.config, ending.result is Result.QUIT, 1.0
        if is_quit:
            weight = max(config.quit_discount**self.quits_in_a_row, config.least_quit_weight)
        self.quits_in_a_row = self.quits_in_a_row + 1 if is_quit else 0
        # The margin of a quit or an assisted encounter says nothing of how it would have ended.
        margin = None if is_quit or ending.assisted else ending.margin
        lesson = self._learn(model, encounter, won, margin, weight)
        return EndResult(Status.RECORDED, "", encounter, won, lesson)

    def _learn(
        self,
        model: Model,
        encounter: Encounter,
        won: bool,
        margin: float | None = None,
        weight: float = 1.0,
    ) -> Lesson:
        tag = tag_of(encounter.brief.content)
        self.steering.follow(tag, encounter, won, model.config)
        levels = encounter.opponent_level, encounter.ally_level
        seen = Observation(tag, encounter.rating, *levels, won, margin, weight)
        return observe(self.skill, model, seen, self.slot, self._spend_credit(model))

    def _correct(self, model: Model, encounter: Encounter, won: bool | None) -> None:
        """Replaces a presumed loss with what happened. None is no result at all."""
        if won is False:
            return
        tag = tag_of(encounter.brief.content)
        revise(self.skill, model, 1.0 if won else encounter.win_chance)
        self.steering.lost_tries.pop(tag, None)
        if offset := self.skill.offsets.get(tag):
            offset.losses_in_a_row = 0 if won else max(offset.losses_in_a_row - 1, 0)
        self.skill.win_count += bool(won)
        self.skill.encounter_count -= won is None

    def _spend_credit(self, model: Model) -> float:
        """Returns the weight of this player's next lesson, and charges them for it."""
        config, knowledge = model.config, model.knowledge
        # Lessons still waiting to be folded make this too low for a while, never too high.
        by_others = max(knowledge.lesson_count - self.skill.encounter_count, self.credited_at)
        regained = config.lone_credit_share
        if knowledge.player_count > 1:
            share = max(1.0 / knowledge.player_count, config.least_credit_share)
            regained = share * (by_others - self.credited_at)
        self.credited_at = by_others
        credit = min(self.credit + regained, config.full_credit)
        weight = min(credit / config.taper_credit, 1.0)
        self.credit = credit - weight
        return weight

    def _pinned(self, brief: Brief) -> Brief:
        if self.pinned_levels == (None, None):
            return brief
        opponent_pin, ally_pin = self.pinned_levels
        return brief._replace(
            opponent_level=either(opponent_pin, brief.opponent_level),
            ally_level=either(ally_pin, brief.ally_level),
        )


def _as_authored(direction: Direction, brief: Brief) -> Brief:
    """What the game itself fixes or narrows is part of how it was authored, so that stays."""
    level = direction.default_level
    level = clip(
        level, either(brief.min_opponent_level, 0.0), either(brief.max_opponent_level, 1.0)
    )
    level = clip(level, direction.min_opponent_level, direction.max_opponent_level)
    return brief._replace(
        opponent_level=either(brief.opponent_level, either(direction.opponent_level, level)),
        ally_level=either(brief.ally_level, either(direction.ally_level, direction.default_level)),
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
