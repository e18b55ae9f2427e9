"""Checks exported knowledge. It needs no kernel, so checking a game file does not load numba."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evenmatch_service.director import mix
from evenmatch_service.director.parameters import (
    LEAST,
    MARGIN_SAMPLE_SIZE,
    MOST,
    NAMES,
    PARAMETER_COUNT,
    PRIOR_COVARIANCE,
    Floats,
)
from evenmatch_service.game.wording import show

FORMAT_VERSION = 1
_HARDEST_LOGITS = 1000
_MOST_PLAYERS = 10**12
MARGIN_KEYS = ("loss_margins", "win_margins")
_ROUNDING = 1e-5
"""How far single precision may have pushed a number past its bounds."""


class Exported(NamedTuple):
    parameters: Floats
    covariance: Floats
    margin_samples: list[Floats]
    """One for each of MARGIN_KEYS."""
    player_count: int
    content_mix: Floats
    contents: dict[str, list[float]]


def read_exported(document: Mapping[str, object]) -> Exported:
    """Raises ValueError, naming the key, unless given what `export_knowledge` gives."""
    if (version := document.get("format_version")) != FORMAT_VERSION:
        raise ValueError(f"format_version must be {FORMAT_VERSION}, got {show(version)}")
    return Exported(
        _parameters(document.get("parameters")),
        _covariance(document.get("covariance")),
        [_margins(key, document.get(key, [])) for key in MARGIN_KEYS],
        _player_count(document.get("player_count")),
        _content_mix(document.get("content_mix")),
        _contents(document.get("contents", {})),
    )


def _margins(key: str, values: object) -> Floats:
    sample = _numbers(key, values)
    if sample.ndim != 1 or len(sample) > MARGIN_SAMPLE_SIZE or ((sample < 0) | (sample > 1)).any():
        raise ValueError(f"{key} must be a list of at most {MARGIN_SAMPLE_SIZE} numbers in [0, 1]")
    return sample


def _contents(named: object) -> dict[str, list[float]]:
    if not isinstance(named, Mapping):
        raise ValueError("contents must be an object, with an entry for each name")
    contents = {}
    for name, pair in named.items():
        numbers = _numbers(f"contents.{show(name)}", pair)
        if numbers.shape != (2,) or abs(numbers[0]) > _HARDEST_LOGITS or numbers[1] < 0:
            raise ValueError(
                f"contents.{show(name)} must be a difficulty within ±{_HARDEST_LOGITS} logits, "
                "and a precision of at least 0"
            )
        contents[name] = numbers.tolist()
    return contents


def _player_count(count: object) -> int:
    if not isinstance(count, int) or not 0 <= count <= _MOST_PLAYERS:
        raise ValueError(f"player_count must be a whole number in [0, {_MOST_PLAYERS}]")
    return count


def _content_mix(values: object) -> Floats:
    weights, count = _numbers("content_mix", values), len(mix.DIFFICULTIES)
    if weights.shape != (count,) or weights.min() < 0 or not 1 <= weights.max() <= 2 * mix.MEMORY:
        raise ValueError(
            f"content_mix must be {count} numbers in [0, {2 * mix.MEMORY:g}], one at least 1"
        )
    return weights


def _parameters(named: object) -> Floats:
    if not isinstance(named, Mapping) or set(named) != set(NAMES):
        raise ValueError(f"parameters must have exactly the keys {', '.join(NAMES)}")
    for name, least, most in zip(NAMES, LEAST, MOST, strict=True):
        value = named[name]
        if not (isinstance(value, int | float) and least - _ROUNDING <= value <= most + _ROUNDING):
            raise ValueError(
                f"parameters.{name} must be in [{least:g}, {most:g}], got {show(value)}"
            )
    return np.array([named[name] for name in NAMES], np.float64)


def _covariance(rows: object) -> Floats:
    covariance = _numbers("covariance", rows)
    if covariance.shape != PRIOR_COVARIANCE.shape:
        raise ValueError(f"covariance must be {PARAMETER_COUNT} rows of {PARAMETER_COUNT} numbers")
    if (
        np.abs(covariance).max() > PRIOR_COVARIANCE.max() + _ROUNDING
        or not np.allclose(covariance, covariance.T, atol=_ROUNDING)
        or np.linalg.eigvalsh(covariance).min() <= 0.0
    ):
        raise ValueError("covariance must be symmetric, positive definite and within the prior's")
    return covariance


def _numbers(key: str, values: object) -> Floats:
    try:
        numbers = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if not np.isfinite(numbers).all():
        raise ValueError(f"{key} must hold only finite numbers")
    return numbers
