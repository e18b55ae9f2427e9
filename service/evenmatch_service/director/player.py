"""One player's standing with the director, and the encounters that they have open."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evenmatch_service import ids
from evenmatch_service.director.carried import Carried
from evenmatch_service.director.content import SLOT_COUNT, Rating, tag_of
from evenmatch_service.director.context import Member, Party, gather
from evenmatch_service.director.encounter import (
    NOT_ISSUED,
    Encounter,
    EndRequest,
    EndResult,
    Result,
)
from evenmatch_service.director.endings import margin_of, mistake_in, score_of
from evenmatch_service.director.explanation import Steps, add_context, for_teammate
from evenmatch_service.director.forecast import forecast
from evenmatch_service.director.influence import Influence
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.model import Model
from evenmatch_service.director.opening import NO_LEVELS, Levels, Opening
from evenmatch_service.director.policy import Steering, choose
from evenmatch_service.director.progress import Progress
from evenmatch_service.director.retries import LostTry
from evenmatch_service.director.skill import Skill
from evenmatch_service.director.update import Observation, observe, revise
from evenmatch_service.experiment.participation import Participation
from evenmatch_service.game.direction import Direction
from evenmatch_service.ids import Status

MAX_OPEN_ENCOUNTERS = 64


@dataclass(slots=True)
class Player:
    secret: bytes
    slot: int
    influence: Influence = field(default_factory=Influence)
    skill: Skill = field(default_factory=Skill)
    steering: Steering = field(default_factory=Steering)
    encounters: list[Encounter] = field(default_factory=list)
    """The open ones, oldest first."""
    begin_count: int = 0
    party_count: int = 0
    offline_count: int = 0
    """Of those begun: how many had teammates, and how many had levels that a device chose."""
    latest_played: int = 0
    """The highest serial that has been ended with a result."""
    begun_at_result: int = 0
    """How many had begun when the last result came."""
    presumed_until: int = 0
    """The serial below which open encounters have been dealt with by `presume_losses`."""
    quits_in_a_row: int = 0
    played_at: float | None = None
    """When an encounter last began, in Unix time, from which a break is measured."""
    active_at: int = 0
    """The same for retention, which a pin renews too. It is 0 if that is not known."""
    frozen: bool = False
    pinned_levels: Levels = NO_LEVELS
    carried: Carried | None = None
    party_levels: Levels = NO_LEVELS
    """Where a party's next step starts, so that `max_step` does not drag the solo game along."""
    last_numbers: dict[int, int] = field(default_factory=dict)
    hosts_last_numbers: dict[int, int] = field(default_factory=dict)
    encounter_marks: bytes = b""
    """These three tell which events of Sync have been counted."""
    progress: Progress = field(default_factory=Progress)
    participation: Participation | None = None
    """In the latest experiment that they entered."""

    @classmethod
    def new(cls, secret: bytes, seed: int) -> Player:
        """The seed's low bits should differ at random between players."""
        slot = seed % SLOT_COUNT
        # An ally does not move until a win, so it starts in the upper half of its sweep.
        phase = (0.75 + 0.5 * slot / SLOT_COUNT) % 1.0
        return cls(secret, slot, steering=Steering(phase))

    @property
    def tag(self) -> int:
        """Tells players apart. It is random, so it names none."""
        return zlib.crc32(self.secret)

    def presume_losses(
        self, opening: Opening, model: Model
    ) -> tuple[tuple[Encounter, Lesson], ...]:
        """Counts the open encounters that have been passed over as lost. Call it before `begin`.

        A game that ends only its wins would otherwise get harder without end.
        """
        passed = max(self.latest_played, self.begin_count - model.config.most_begun_ahead)
        first, self.presumed_until = self.presumed_until, max(self.presumed_until, passed)
        direction = opening.direction
        if opening.use_defaults or self.frozen or direction.quits == "ignore":
            return ()
        learned = []
        for i, encounter in enumerate(self.encounters):
            if first <= encounter.serial < passed:
                self.encounters[i] = encounter._replace(presumed_lost=True)
                learned.append((encounter, self._learn(direction, model, encounter, 0.0)))
        return tuple(learned)

    def outlook(
        self, opening: Opening, model: Model, rating: Rating | None, in_party: bool = True
    ) -> Member:
        """What the player would bring to a party. It changes nothing."""
        skill = self.skill.copy()
        self._bring_up_to_date(skill, opening, model, rating)
        return Member(forecast(skill, model, rating, in_party), skill.usuals)

    def begin(
        self, opening: Opening, model: Model, rating: Rating | None, party: Party | None = None
    ) -> Encounter:
        """Chooses levels and opens an encounter, alone or as a party's host."""
        direction, brief, serial = opening.direction, opening.brief, self.begin_count
        self._bring_up_to_date(self.skill, opening, model, rating)
        steering, party_id = self.steering, 0
        odds = alone = forecast(self.skill, model, rating)
        steps = Steps(model.curve, alone.strength + self.skill.hold)
        if party:
            steering = replace(steering, last_levels=self.party_levels)
            party_id = self._party_id(serial, opening.nonce)
        elif brief.conditions:
            member = Member(alone, self.skill.usuals)
            party = gather([member], brief.conditions, direction.conditions, model)
        context = None
        if party:
            odds, context = party.odds, party.context_of(0, model, opening.roster, party_id)
            add_context(steps, party, brief.conditions, self.skill.hold, model)

        lost = self._try_before(brief.content)
        if lost:
            lost = lost.allowing_for(brief, context, model.curve)
        choice = choose(self.skill, steering, model, opening, self.pinned_levels, odds, lost, steps)
        if party_id:
            self.party_levels = steering.last_levels
        encounter = Encounter(
            serial, opening.nonce, opening.request, brief, rating, *choice, context, arm=opening.arm
        )
        return self._open(encounter, opening)

    def join(self, opening: Opening, model: Model, hosted: Encounter) -> Encounter:
        """Opens a teammate's copy of the host's encounter, which has their own context."""
        self._bring_up_to_date(self.skill, opening, model, hosted.rating)
        if not hosted.is_capped:
            self.party_levels = hosted.opponent_level, hosted.ally_level
        own = forecast(self.skill, model, hosted.rating).strength + self.skill.hold
        steps = for_teammate(hosted.steps, own, model.curve)
        copy = hosted._replace(serial=self.begin_count, request=0, presumed_lost=False, steps=steps)
        return self._open(copy, opening)

    def begun_for(self, request: int) -> Encounter | None:
        """The encounter of an earlier request, if it is still open."""
        return next((e for e in self.encounters if e.request == request), None)

    def joined(self, party_id: int) -> Encounter | None:
        """Their copy of a party's encounter, if it is open."""
        return next(
            (e for e in self.encounters if e.context and e.context.party_id == party_id), None
        )

    def id_of(self, encounter: Encounter, teammates: Sequence[str] = ()) -> str:
        return ids.issue(self.secret, encounter.serial, encounter.nonce, teammates)

    def end(
        self, direction: Direction | None, model: Model, ending: EndRequest
    ) -> tuple[EndResult, int | None]:
        """Also gives the party's id if it had teammates, whose copies may still be open."""
        number = ids.recognise(self.secret, ending.encounter_id)
        if number is None or number[0] >= self.begin_count:
            return NOT_ISSUED, None
        encounter = next((e for e in self.encounters if (e.serial, e.nonce) == number), None)
        party_id = self._party_id(*number) if ids.teammates_in(ending.encounter_id) else None
        return self.close(direction, model, encounter, ending), party_id

    def close(
        self,
        direction: Direction | None,
        model: Model,
        encounter: Encounter | None,
        ending: EndRequest,
    ) -> EndResult:
        """Changes nothing unless the status is RECORDED. With no direction, nothing is learned."""
        if encounter is None:
            message = "encounter_id was closed earlier, by EndEncounter or by expiry"
            return EndResult(Status.ALREADY_CLOSED, message)
        if mistake := mistake_in(ending):
            return EndResult(Status.INVALID, mistake)
        self.encounters.remove(encounter)
        if not direction or self.frozen:
            return EndResult(Status.RECORDED, "", encounter)
        score = score_of(ending, direction)
        if encounter.presumed_lost:
            self._correct(model, encounter, score)
            if direction.makes_up:
                owed = encounter.target if score is None else score
                self.steering.add_surplus(owed, model.config)
        if score is None or encounter.presumed_lost:
            return EndResult(Status.RECORDED, "", encounter, score)

        self.latest_played = max(self.latest_played, encounter.serial)
        self.begun_at_result = self.begin_count
        config, is_quit, weight = model.config, ending.result is Result.QUIT, 1.0
        if is_quit:
            weight = max(config.quit_discount**self.quits_in_a_row, config.least_quit_weight)
        self.quits_in_a_row = self.quits_in_a_row + 1 if is_quit else 0
        lesson = self._learn(direction, model, encounter, score, margin_of(ending), weight)
        return EndResult(Status.RECORDED, "", encounter, score, lesson)

    def _bring_up_to_date(
        self, skill: Skill, opening: Opening, model: Model, rating: Rating | None
    ) -> None:
        tag = tag_of(opening.brief.content)
        if self.carried:
            skill.mean += self.carried.correction(skill, model, opening.direction, tag, rating)
        skill.turn_to(tag, model)
        if skill.party_drift and not opening.roster:
            skill.leave_party(model.config)
        if self.played_at is not None and not self.frozen:
            skill.rest(max(opening.now - self.played_at, 0.0), model.config)

    def _try_before(self, content: str) -> LostTry | None:
        """The last try at a content, if it was lost, or left open with no result since."""
        if content:
            for each in reversed(self.encounters):
                if each.serial >= self.begun_at_result and each.brief.content == content:
                    return LostTry.of(each)
        return self.steering.lost_tries.get(self.skill.content)

    def _open(self, encounter: Encounter, opening: Opening) -> Encounter:
        """Past the cap, the oldest expires."""
        self.encounters = [*self.encounters, encounter][-MAX_OPEN_ENCOUNTERS:]
        self.begin_count += 1
        self.party_count += encounter.party_size > 1
        self.offline_count += bool(opening.played and opening.played.is_offline)
        self.played_at, self.carried = opening.now, None
        return encounter

    def _party_id(self, serial: int, nonce: int) -> int:
        return ids.digest(self.secret, serial, nonce) >> 1 | 1

    def _learn(
        self,
        direction: Direction,
        model: Model,
        encounter: Encounter,
        score: float,
        margin: float | None = None,
        weight: float = 1.0,
    ) -> Lesson:
        brief, context = encounter.brief, encounter.context
        tag = tag_of(brief.content)
        met = tag, encounter.rating, encounter.opponent_level, encounter.ally_level
        seen = Observation(*met, score, margin, weight, context)
        is_retry = bool(brief.content) and tag in self.steering.lost_tries
        lesson = observe(self.skill, model, seen, self.slot)
        self.steering.follow(tag, encounter, score, self.skill.run_length == 1, model.config)
        if direction.makes_up:
            self.steering.add_surplus(weight * (score - encounter.target), model.config)
        if brief.conditions and not is_retry:  # Or what is usual would tell of who has been losing.
            self.skill.get_used_to(direction.shares_of(brief.conditions), model)
        return self.influence.admit(lesson, model) if encounter.is_hosted else lesson

    def _correct(self, model: Model, encounter: Encounter, score: float | None) -> None:
        """Replaces a presumed loss with what happened. None is no result at all."""
        if score == 0:
            return
        brief, context = encounter.brief, encounter.context
        share = context.share if context else 1.0
        revise(self.skill, model, share * (score or encounter.win_chance))
        self.steering.lost_tries.pop(tag_of(brief.content), None)
        if offset := self.skill.offsets.get(tag_of(brief.content)):
            offset.losses_in_a_row = 0 if score else max(offset.losses_in_a_row - 1, 0)
        self.skill.win_count += score or 0
        self.skill.encounter_count -= score is None
