"""The records of the director: a player, a game's knowledge, and a content.

Numbers are stored exactly, so that a restart changes no level. Tables are arrays with named
columns, since a player's record is read and written by every call.
"""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any, Generic

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict

from evenmatch_service.director.carried import Carried
from evenmatch_service.director.content import Content, Rating, Tally
from evenmatch_service.director.context import Context
from evenmatch_service.director.dispersion import Dispersion
from evenmatch_service.director.effects import Effects
from evenmatch_service.director.encounter import Brief, Encounter
from evenmatch_service.director.influence import Influence
from evenmatch_service.director.jumps import JumpOdds
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.margins import MarginSample
from evenmatch_service.director.mix import MixEntry
from evenmatch_service.director.opening import NO_LEVELS, Levels
from evenmatch_service.director.player import Player
from evenmatch_service.director.policy import Steering
from evenmatch_service.director.progress import Progress
from evenmatch_service.director.retries import LostTry
from evenmatch_service.director.skill import Offset, Skill, Usual
from evenmatch_service.experiment.participation import Participation
from evenmatch_service.records.arrays import pack, shape, unpack
from evenmatch_service.records.fields import Count, Time
from evenmatch_service.store.decisions import State

_PARAMETER_COUNT = 27
_TRIANGLE = np.triu_indices(_PARAMETER_COUNT)
_OFFSET_ROW = np.dtype(
    [
        *[("tag", "<u4"), ("mean", "<f8"), ("variance", "<f8")],
        *[("try_count", "<u4"), ("losses_in_a_row", "<u4"), ("streak_won", "?")],
        *[("streak_evidence", "<f8"), ("sure", "<f8"), ("moved", "<f8"), ("withheld", "<f8")],
    ]
)
_LOST_TRY_ROW = np.dtype(
    [
        *[("tag", "<i8"), ("target", "<f8"), ("opponent_level", "<f8"), ("ally_level", "<f8")],
        *[("shift", "<f8"), ("context_tag", "<i8")],
    ]
)
_MIX_ROW = np.dtype(
    [
        *[("tag", "<i8"), ("weight", "<f8"), ("difficulty", "<f8"), ("contested", "<f8")],
        ("unfamiliarity", "<f8"),
    ]
)
_OFFSET_COLUMNS, _MIX_COLUMNS = (
    attrgetter(*(row.names or ())[1:]) for row in (_OFFSET_ROW, _MIX_ROW)
)
# For so few numbers, `struct` is several times as fast as numpy.
_OFFSET, _LOST_TRY = struct.Struct("<IddII?dddd"), struct.Struct("<qddddq")
_SENSITIVITIES = struct.Struct(f"<{_PARAMETER_COUNT}d")
_PARTY_FIELDS = ("party_offset", "party_certainty", "party_drift")
_Positive = Annotated[float, Meta(ge=0)]


class StoredSkill(Struct, omit_defaults=True):
    mean: float
    variance: _Positive
    encounter_count: Count
    win_count: _Positive
    jump_odds: tuple[_Positive, _Positive]
    """Up, and down."""
    offsets: Annotated[bytearray, shape(_OFFSET_ROW, "offsets")]
    drifted: float
    sensitivities: Annotated[bytearray, shape("<f8", _PARAMETER_COUNT)]
    variance_sensitivities: Annotated[list[float], Meta(min_length=3, max_length=3)]
    basis: float
    content: int
    run_length: Count
    neighbourhood: float
    margin_total: float
    hold: float
    sole_margin: float | None
    dispersion: tuple[_Positive, _Positive] = (0.0, 0.0)
    usuals: dict[str, tuple[float, _Positive, Count]] = {}
    party_offset: float = 0.0
    party_certainty: float = 0.0
    party_drift: _Positive = 0.0


class StoredSteering(Struct):
    ally_phase: float
    last_levels: Levels
    lost_tries: Annotated[bytearray, shape(_LOST_TRY_ROW, "lost_tries")]
    """An ally level is NaN in a game without an ally."""
    evolution_share: Annotated[float, Meta(ge=0, le=1)]
    shortfall: float = 0.0
    surplus: float = 0.0


class StoredInfluence(Struct, omit_defaults=True):
    weight: _Positive
    recent_weight: _Positive
    faded_at: float
    pull: Annotated[bytearray, shape("<f4", _PARAMETER_COUNT)]
    effects_pull: dict[str, float] = {}


class StoredRating(Struct, omit_defaults=True):
    estimate: float
    precision: _Positive
    sure_win: float
    sure_loss: float
    departure: _Positive
    features: dict[str, float] = {}


class StoredBrief(Struct, omit_defaults=True):
    content: str = ""
    target_win_rate: float | None = None
    opponent_level: float | None = None
    ally_level: float | None = None
    min_opponent_level: float | None = None
    max_opponent_level: float | None = None
    conditions: dict[str, float] = {}


class StoredContext(Struct):
    shift: float
    variance: _Positive
    share: _Positive
    features: dict[str, float]
    effect: float
    party_size: Count
    roster: Count
    party_id: Count
    is_host: bool


class StoredEncounter(Struct, omit_defaults=True):
    serial: Count
    nonce: Count
    request: Count
    brief: StoredBrief
    target: float
    opponent_level: float
    win_chance: float
    slack: float
    rating: StoredRating | None = None
    ally_level: float | None = None
    saturated: bool = False
    too_hard: bool = False
    is_capped: bool = False
    presumed_lost: bool = False
    context: StoredContext | None = None
    steps: bytes = b""
    arm: str = ""


class StoredCarried(Struct):
    content: int
    content_sensitivity: float
    content_basis: float
    margin_sensitivities: list[float]
    margin_basis: float


class StoredParticipation(Struct, omit_defaults=True):
    experiment: str
    id: int
    entered_at: int
    encounter_count: Count = 0
    days: Annotated[int, Meta(ge=0, lt=256)] = 0
    slot: Annotated[int, Meta(ge=0, lt=10_000)] = 0
    mixed_count: Count = 0
    quit_count: Count = 0
    result_count: Count = 0
    score_total: _Positive = 0.0
    losses_in_a_row: Annotated[int, Meta(ge=0, lt=256)] = 0


class StoredPlayer(Struct, omit_defaults=True):
    secret: bytes
    slot: Annotated[int, Meta(ge=0, lt=16)]
    influence: StoredInfluence
    skill: StoredSkill
    steering: StoredSteering
    encounters: list[StoredEncounter]
    begin_count: Count
    latest_played: Count
    presumed_until: Count
    quits_in_a_row: Count
    played_at: float | None
    active_at: Time = 0
    frozen: bool = False
    pinned_levels: Levels = NO_LEVELS
    carried: StoredCarried | None = None
    party_levels: Levels = NO_LEVELS
    begun_at_result: Count = 0
    last_numbers: dict[int, Count] = {}
    hosts_last_numbers: dict[int, Count] = {}
    encounter_marks: bytes = b""
    party_count: Count = 0
    offline_count: Count = 0
    participation: StoredParticipation | None = None
    progress: tuple[Count, Time, Count, Count, float | None] = (0, 0, 0, 0, None)


@dataclass
class Learned(Generic[State]):
    state: State
    active_at: int = 0
    """When it was last taught, in Unix time; 0 if that is not known."""
    batch_ids: bytes = b""
    """Of the latest batches of lessons, so that one that is sent again counts once."""


class StoredMargins(Struct):
    margins: Annotated[bytearray, shape("<f4", "margins")]
    chance: Annotated[float, Meta(gt=0, lt=1)]


class StoredKnowledge(Struct, omit_defaults=True):
    parameters: Annotated[bytearray, shape("<f8", _PARAMETER_COUNT)]
    covariance: Annotated[bytearray, shape("<f8", len(_TRIANGLE[0]))]
    """The upper triangle, row by row."""
    loss_margins: StoredMargins
    win_margins: StoredMargins
    mix: Annotated[bytearray, shape(_MIX_ROW, "mix")]
    named_share: Annotated[float, Meta(ge=0, le=1)]
    level_mean: float
    level_variance: _Positive
    lesson_count: Count
    total_weight: float
    player_count: Count
    retired: list[float]
    effects: tuple[dict[str, float], list[list[float]]] | None = None
    """The means by name, and their covariance."""
    active_at: Time = 0
    batch_ids: bytes = b""


class StoredContent(Struct):
    rating: StoredRating
    jump_odds: tuple[_Positive, _Positive]
    slots: Annotated[bytearray, shape("<f2", 2, 16)]
    """Their pulls, and their weights."""
    tries: tuple[Count, Count | _Positive]
    """How many were played, and the sum of their scores."""
    active_at: Time = 0
    batch_ids: bytes = b""


def from_player(player: Player) -> StoredPlayer:
    skill, steering = _fields(StoredSkill, player.skill), _fields(StoredSteering, player.steering)
    skill["sensitivities"] = _SENSITIVITIES.pack(*player.skill.sensitivities)
    skill["offsets"] = b"".join(
        [_OFFSET.pack(tag, *_OFFSET_COLUMNS(each)) for tag, each in player.skill.offsets.items()]
    )
    steering["lost_tries"] = b"".join(
        _LOST_TRY.pack(tag, target, opponent, math.nan if ally is None else ally, *context)
        for tag, (target, opponent, ally, *context) in player.steering.lost_tries.items()
    )
    if not any(skill[name] for name in _PARTY_FIELDS):
        for name in _PARTY_FIELDS:  # Only the default itself is left out, not an equal number.
            del skill[name]
    influence = _fields(StoredInfluence, player.influence)
    influence["pull"] = player.influence.pull.tobytes()
    fields = _fields(StoredPlayer, player)
    fields["influence"] = StoredInfluence(**influence)
    fields["skill"], fields["steering"] = StoredSkill(**skill), StoredSteering(**steering)
    fields["encounters"] = list(map(_from_encounter, player.encounters))
    fields["carried"] = player.carried and pack(StoredCarried, player.carried)
    fields["participation"] = player.participation and StoredParticipation(*player.participation)
    return StoredPlayer(**fields)


def to_player(stored: StoredPlayer) -> Player:
    skill, steering = asdict(stored.skill), asdict(stored.steering)
    skill["jump_odds"] = JumpOdds(*stored.skill.jump_odds)
    skill["dispersion"] = Dispersion(*stored.skill.dispersion)
    if stored.skill.usuals:
        skill["usuals"] = {name: Usual(*each) for name, each in stored.skill.usuals.items()}
    skill["sensitivities"] = list(_SENSITIVITIES.unpack(stored.skill.sensitivities))
    skill["offsets"] = {row[0]: Offset(*row[1:]) for row in _OFFSET.iter_unpack(skill["offsets"])}
    steering["lost_tries"] = {
        tag: LostTry(target, opponent, None if math.isnan(ally) else ally, *context)
        for tag, target, opponent, ally, *context in _LOST_TRY.iter_unpack(steering["lost_tries"])
    }
    fields, influence = asdict(stored), asdict(stored.influence)
    influence["pull"] = np.frombuffer(stored.influence.pull, "<f4")
    fields["influence"] = Influence(**influence)
    fields["skill"], fields["steering"] = Skill(**skill), Steering(**steering)
    fields["encounters"] = list(map(_to_encounter, stored.encounters))
    fields["carried"] = Carried(**asdict(stored.carried)) if stored.carried else None
    fields["progress"] = Progress(*stored.progress)
    if stored.participation:
        fields["participation"] = Participation(**asdict(stored.participation))
    return Player(**fields)


def from_knowledge(learned: Learned[Knowledge]) -> StoredKnowledge:
    knowledge = learned.state
    return pack(
        StoredKnowledge,
        knowledge,
        covariance=knowledge.covariance[_TRIANGLE],
        loss_margins=pack(StoredMargins, knowledge.loss_margins),
        win_margins=pack(StoredMargins, knowledge.win_margins),
        effects=knowledge.effects if knowledge.effects.means else None,
        mix=[(tag, *_MIX_COLUMNS(entry)) for tag, entry in knowledge.mix.items()],
        active_at=learned.active_at,
        batch_ids=learned.batch_ids,
    )


def to_knowledge(stored: StoredKnowledge) -> Learned[Knowledge]:
    fields = _learned_fields(stored)
    covariance = np.empty((_PARAMETER_COUNT, _PARAMETER_COUNT))
    covariance[_TRIANGLE] = covariance.T[_TRIANGLE] = fields["covariance"]
    fields["covariance"], fields["parameters"] = covariance, fields["parameters"].tolist()
    fields["effects"] = effects = Effects(*stored.effects or ())
    if any(len(row) != len(effects.means) for row in (effects.covariance, *effects.covariance)):
        raise ValueError("effects must have a row and a column for each mean")
    fields["mix"] = {row[0]: MixEntry(*row[1:]) for row in fields["mix"].tolist()}
    for name in ("loss_margins", "win_margins"):
        sample = unpack(fields[name])
        fields[name] = MarginSample(sample["margins"].tolist(), sample["chance"])
    return Learned(Knowledge(**fields), stored.active_at, stored.batch_ids)


def from_content(learned: Learned[Content]) -> StoredContent:
    return pack(
        StoredContent,
        learned.state,
        rating=pack(StoredRating, learned.state.rating),
        slots=[learned.state.pulls, learned.state.weights],
        active_at=learned.active_at,
        batch_ids=learned.batch_ids,
    )


def to_content(stored: StoredContent) -> Learned[Content]:
    fields = _learned_fields(stored)
    fields["rating"] = Rating(**asdict(stored.rating))
    fields["jump_odds"], fields["tries"] = JumpOdds(*stored.jump_odds), Tally(*stored.tries)
    fields["pulls"], fields["weights"] = fields.pop("slots").tolist()
    return Learned(Content(**fields), stored.active_at, stored.batch_ids)


def _fields(schema: type[Struct], state: object) -> dict[str, Any]:
    """The state's attributes that the schema names."""
    return {name: getattr(state, name) for name in schema.__struct_fields__}


def _learned_fields(stored: StoredKnowledge | StoredContent) -> dict[str, Any]:
    fields = unpack(stored)
    del fields["active_at"], fields["batch_ids"]
    return fields


def _from_encounter(encounter: Encounter) -> StoredEncounter:
    fields = encounter._asdict()
    fields["brief"] = StoredBrief(*encounter.brief[:6], dict(encounter.brief.conditions))
    fields["context"] = encounter.context and StoredContext(*encounter.context)
    fields["rating"] = encounter.rating and StoredRating(**encounter.rating._asdict())
    return StoredEncounter(**fields)


def _to_encounter(stored: StoredEncounter) -> Encounter:
    fields = asdict(stored)
    fields["brief"] = Brief(**asdict(stored.brief))
    fields["context"] = Context(**asdict(stored.context)) if stored.context else None
    fields["rating"] = Rating(**asdict(stored.rating)) if stored.rating else None
    return Encounter(**fields)
