"""Migrations from records of formats 1 and 2, which held their fields by position.

Each gives the named fields of version 3. These lists of names say what was released, and so never
change. Format 1 lacked some fields at the ends, which then take their defaults.
"""

from __future__ import annotations

import zlib
from typing import Any

import msgspec
import numpy as np

from evenmatch_service.director import migration
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.encounter import Brief
from evenmatch_service.records import director

Fields = dict[str, Any]

_AGENT_ROW_BYTES = 54
_PAST_ENCOUNTER_BYTES = 23


def settings(values: list[Any], version: int) -> Fields:
    names = "revisions seen_files retired_stats use_defaults public_keys seen_edits"
    fields = _named(names, values)
    fields["revisions"] = [
        _named("number source_id source_digest origin created_at", each)
        | {"is_bundled": each[5] is None}
        for each in fields["revisions"]
    ]
    return fields | {"store_ids": {"": 0}}


def source(values: list[Any], version: int) -> Fields:
    return _named("text files", values)


def catalogue(values: list[str], version: int) -> Fields:
    return {"games": values}


def sweep(value: float, version: int) -> Fields:
    return {"started_at": value}


def sign_ins(values: list[Any], version: int) -> Fields:
    return _named("player_count paid_until", values)


def identity(values: list[Any], version: int) -> Fields:
    return _named("active_at", values)


def device_contents(values: list[Any], version: int) -> Fields:
    """It also held checksums of names, which name no record."""
    return _named("paid_until", values)


def activity(values: list[Any], version: int) -> Fields:
    fields = _named("started_at periods standings contents deleted_tags", values)
    periods = [_named("started_at ended_at count totals", each) for each in fields["periods"]]
    return fields | {"periods": periods}


def population(values: list[Any], version: int) -> Fields:
    secret, layout, spawn_count, scored_count, rows, genomes, rule, arrays, *later = values
    active_at, frozen_with = later[:2] if later else (0, None)
    if version == 1:  # Its rows lacked their last field, the odds.
        size, unknown = _AGENT_ROW_BYTES - 4, np.array(np.nan, "<f4").tobytes()
        rows = b"".join(rows[at : at + size] + unknown for at in range(0, len(rows), size))
    thesis = "representatives best_fitness latest_fitness delta spawned_last previous_total"
    selection = _adaptive(arrays) if rule == "adaptive" else _named_arrays(thesis, arrays)
    return {
        "secret": secret,
        "layout": _layout(layout),
        "selection": selection | {"type": rule},
        "open_agents": _named_arrays("rows genomes", [rows, genomes]),
        "spawn_count": spawn_count,
        "scored_count": scored_count,
        "active_at": active_at,
        "frozen_with": frozen_with and _named_arrays("rows genomes", frozen_with),
    }


def population_history(values: list[Any], version: int) -> Fields:
    """From a whole population."""
    fields = _named("period_length families counts latest closed", values[10])
    return fields | {"tag": zlib.crc32(values[0]), "layout": _layout(values[1])}


def shared(values: list[Any], version: int) -> Fields:
    fields = _named_arrays("tags contribution_counts coefficients", values[1])
    return fields | {"layout": _layout(values[0])}


def player(values: list[Any], version: int) -> Fields:
    secret, skill, encounters, begin_count, last_levels, *later = values
    player = migration.player_from_grid(
        secret,
        migration.GridSkill(*map(_value, skill)),
        [
            migration.GridEncounter._make([*e[:3], Brief(*e[3]), *e[4:], False][:11])
            for e in encounters
        ],
        begin_count,
        last_levels,
        DEFAULT_CONFIG,
    )
    return _fields(director.from_player(player)) | _named("active_at frozen pinned_levels", later)


def player_history(values: list[Any], version: int) -> Fields:
    """From a whole player."""
    return {
        "tag": zlib.crc32(values[0]),
        "rows": b"".join(each[:_PAST_ENCOUNTER_BYTES] for each in values[8]),
        "contents": [each[_PAST_ENCOUNTER_BYTES:].decode() for each in values[8]],
    }


def knowledge(values: list[Any], version: int) -> Fields:
    parameters, covariance, margins, taken, mix, *counts = map(_value, values)
    losses, wins = (margins[row, : int(taken[row])].tolist() for row in range(2))
    state = migration.knowledge_from_grid(parameters, covariance, losses, wins, mix, DEFAULT_CONFIG)
    fields = _fields(director.from_knowledge(director.Learned(state)))
    return fields | _named("lesson_count total_weight player_count", counts)


def content(values: list[Any], version: int) -> Fields:
    _, seats, estimate, precision = map(_value, values)
    state = migration.content_from_grid(seats[0].tolist(), estimate, precision, DEFAULT_CONFIG)
    return _fields(director.from_content(director.Learned(state)))


def _adaptive(arrays: list[Any]) -> Fields:
    """It kept its window in a ring, its numbers in arrays, and one more row in its model."""
    _, numbers, rng_state, codes, fitness, _, model = (
        np.frombuffer(data, dtype).reshape(shape) for dtype, shape, data in arrays[:7]
    )
    seen, kept, in_play, pace, last_spawn, streak, wave, extra_strength = numbers.tolist()
    newest_first = (int(seen) - 1 - np.arange(int(kept))) % len(fitness)
    return _named_arrays("representatives weights idle", arrays[7:]) | {
        "fitness": fitness[newest_first].tobytes(),
        "codes": codes[:, newest_first].tobytes(),
        "model": np.delete(model, 3, axis=0).tobytes(),
        "rng_state": rng_state.item(),
        "in_play": in_play,
        "prior_strength": 1 + extra_strength,
        "pace": pace,
        "last_spawn": int(last_spawn),
        "streak": int(streak),
        "wave": wave,
    }


def _layout(data: bytes) -> Fields:
    return _named("trade_offs free choices", msgspec.msgpack.decode(data))


def _named(names: str, values: list[Any]) -> Fields:
    return dict(zip(names.split(), values, strict=False))


def _named_arrays(names: str, values: list[Any]) -> Fields:
    """An array was its type, its shape and its bytes."""
    return _named(names, [each[2] if isinstance(each, list) else each for each in values])


def _value(stored: Any) -> Any:
    """A number, or an array as numpy holds it."""
    if not isinstance(stored, list):
        return stored
    dtype, shape, data = stored
    return np.frombuffer(data, dtype).reshape(shape)


def _fields(stored: msgspec.Struct) -> Fields:
    fields: Fields = msgspec.msgpack.decode(msgspec.msgpack.encode(stored))
    return fields
