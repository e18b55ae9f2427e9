"""Knowledge and contents as plain JSON values, to serve as a game's starting point."""

import copy
from collections.abc import KeysView, Mapping, Sequence
from dataclasses import astuple
from operator import attrgetter

import numpy as np

from evenmatch_service.director import migration
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.content import Content, Rating
from evenmatch_service.director.effects import NO_EFFECTS, Effects
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.margins import MarginSample
from evenmatch_service.director.mix import MixEntry
from evenmatch_service.director.parameters import LOG_CONTENT_SD, NAMES, Floats, prior_of
from evenmatch_service.game.wording import show

FORMAT_VERSION = 2
_MOST_PLAYERS = 10**12
_LARGEST = 1000.0
"""Of a difficulty in logits, or of any other number about a content."""
_HEAVIEST = 1e5
_ROUNDING = 1e-5
"""How far single precision may have pushed a number past its bounds."""
_MOST_MARGINS = 128
_MOST_EFFECTS = 128
_exported_of = attrgetter("estimate", "precision", "sure_win", "sure_loss", "departure")

Document = Mapping[str, object]


class StartingKnowledge:
    """What a game assumes until its store has learned something. None is the built-in prior.

    Raises ValueError, naming the key, unless given what `export_knowledge` gives, or once gave.
    """

    def __init__(self, exported: Document | None, config: DirectorConfig) -> None:
        self._knowledge = Knowledge.new(config)
        self._ratings: dict[str, Rating] = {}
        if exported is None:
            return
        version = exported.get("format_version")
        if version not in (1, FORMAT_VERSION):
            raise ValueError(f"format_version must be 1 or {FORMAT_VERSION}, got {show(version)}")
        read = _read_version_1 if version == 1 else _read
        self._knowledge, self._ratings = read(exported, config)
        _check_belief(self._knowledge, config)
        self._knowledge.total_weight = sum(each.weight for each in self._knowledge.mix.values())
        self._knowledge.player_count = _player_count(exported.get("player_count"))

    def knowledge(self) -> Knowledge:
        """Its count of lessons starts from zero."""
        return copy.deepcopy(self._knowledge)

    def content(self, name: str) -> Content:
        return Content(self._ratings.get(name, Rating()))

    @property
    def content_names(self) -> KeysView[str]:
        return self._ratings.keys()


def export_knowledge(knowledge: Knowledge, contents: Mapping[str, Content]) -> dict[str, object]:
    return {
        "format_version": FORMAT_VERSION,
        "parameters": dict(zip(NAMES, knowledge.parameters, strict=True)),
        "covariance": knowledge.covariance.tolist(),
        "loss_margins": knowledge.loss_margins.margins,
        "win_margins": knowledge.win_margins.margins,
        "margin_chances": [knowledge.loss_margins.chance, knowledge.win_margins.chance],
        "player_count": knowledge.player_count,
        "named_share": knowledge.named_share,
        "level_moments": [knowledge.level_mean, knowledge.level_variance],
        "content_mix": [[tag, *astuple(entry)] for tag, entry in knowledge.mix.items()],
        "effects": knowledge.effects.means,
        "effect_covariance": knowledge.effects.covariance,
        "contents": {
            name: [round(number, 4) for number in _exported_of(content.rating)]
            for name, content in contents.items()
        },
    }


def _read(document: Document, config: DirectorConfig) -> tuple[Knowledge, dict[str, Rating]]:
    least_chance = config.least_chance / 2
    chances = _numbers(document, "margin_chances", (2,), least_chance, 1 - least_chance).tolist()
    rows = _numbers(
        document,
        "content_mix",
        (range(config.mix_size + 1), 5),
        least=[-_LARGEST, 0, -_LARGEST, 0, 0],
        most=[2**32, _HEAVIEST, _LARGEST, 1, 1],
    )
    knowledge = Knowledge(
        _parameters(document, NAMES),
        _numbers(document, "covariance", (len(NAMES),) * 2, -1, 1),
        MarginSample(_margins(document, "loss_margins"), chances[0]),
        MarginSample(_margins(document, "win_margins"), chances[1]),
        {int(tag): MixEntry(*entry) for tag, *entry in rows.tolist()},
        float(_numbers(document, "named_share", (), 0, 1)),
        *_numbers(document, "level_moments", (2,), 0, 1).tolist(),
    )
    knowledge.effects = _effects(document, config)
    contents = _contents(document, least=[-_LARGEST, 0, -_LARGEST, -_LARGEST, 0])
    return knowledge, {
        name: Rating(estimate, precision, sure_win, sure_loss, departure)
        for name, (estimate, precision, sure_win, sure_loss, departure) in contents.items()
    }


def _read_version_1(
    document: Document, config: DirectorConfig
) -> tuple[Knowledge, dict[str, Rating]]:
    weights = _numbers(document, "content_mix", migration.GRID_MIX.shape, 0, _HEAVIEST)
    if weights.max() < 1:
        raise ValueError("content_mix must have a weight of at least 1")
    knowledge = migration.knowledge_from_grid(
        _parameters(document, migration.GRID_NAMES),
        _numbers(document, "covariance", (len(migration.GRID_NAMES),) * 2, -1, 1),
        _margins(document, "loss_margins"),
        _margins(document, "win_margins"),
        weights,
        config,
    )
    least = config.log_content_sd.least
    knowledge.parameters[LOG_CONTENT_SD] = max(knowledge.parameters[LOG_CONTENT_SD], least)
    pairs = _contents(document, least=[-_LARGEST, 0]).items()
    return knowledge, {
        name: migration.rating_from_grid(estimate, precision, config)
        for name, (estimate, precision) in pairs
    }


def _check_belief(knowledge: Knowledge, config: DirectorConfig) -> None:
    prior = prior_of(config)
    for name, value, least, most in zip(
        NAMES, knowledge.parameters, prior.least, prior.most, strict=True
    ):
        if not least - _ROUNDING <= value <= most + _ROUNDING:
            raise ValueError(f"parameters.{name} must be in [{least:g}, {most:g}], got {value!r}")
    _check_covariance("covariance", knowledge.covariance, prior.covariance.max() + _ROUNDING)


def _check_covariance(key: str, covariance: Floats, most: float) -> None:
    if (
        np.abs(covariance).max() > most
        or not np.allclose(covariance, covariance.T, atol=_ROUNDING)
        or np.linalg.eigvalsh(covariance).min() <= 0.0
    ):
        raise ValueError(f"{key} must be symmetric, positive definite and within the prior's")


def _parameters(document: Document, names: Sequence[str]) -> list[float]:
    named = document.get("parameters")
    if not isinstance(named, Mapping) or set(named) != set(names):
        raise ValueError(f"parameters must have exactly the keys {', '.join(names)}")
    return [
        float(_numbers(named, name, (), -_LARGEST, _LARGEST, f"parameters.{name}"))
        for name in names
    ]


def _effects(document: Document, config: DirectorConfig) -> Effects:
    named = document.get("effects", {})
    if not isinstance(named, Mapping) or len(named) > _MOST_EFFECTS:
        raise ValueError(f"effects must be an object, with up to {_MOST_EFFECTS} numbers by name")
    if not named:
        return NO_EFFECTS
    means = {
        name: float(_numbers(named, name, (), -_LARGEST, _LARGEST, f"effects.{show(name)}"))
        for name in named
    }
    most = config.effect_sd**2 + _ROUNDING
    covariance = _numbers(document, "effect_covariance", (len(means),) * 2, -most, most)
    _check_covariance("effect_covariance", covariance, most)
    return Effects(means, covariance.tolist())


def _margins(document: Document, key: str) -> list[float]:
    if key not in document:
        return []
    return list(_numbers(document, key, (range(_MOST_MARGINS + 1),), 0, 1).tolist())


def _contents(document: Document, least: Sequence[float]) -> dict[str, list[float]]:
    named = document.get("contents", {})
    if not isinstance(named, Mapping):
        raise ValueError("contents must be an object, with an entry for each name")
    return {
        name: _numbers(
            named, name, (len(least),), least, _LARGEST, f"contents.{show(name)}"
        ).tolist()
        for name in named
    }


def _player_count(count: object) -> int:
    if not isinstance(count, int) or not 0 <= count <= _MOST_PLAYERS:
        raise ValueError(f"player_count must be a whole number in [0, {_MOST_PLAYERS}]")
    return count


def _numbers(
    document: Document,
    key: str,
    shape: Sequence[int | range],
    least: float | Sequence[float],
    most: float | Sequence[float],
    label: str = "",
) -> Floats:
    """A side of the shape is a length, or a range of them."""
    sides = [side if isinstance(side, range) else range(side, side + 1) for side in shape]
    try:
        numbers = np.array(document.get(key), np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if numbers.shape == (0,) and sides and 0 in sides[0]:
        return numbers
    fits = numbers.ndim == len(sides) and all(map(range.__contains__, sides, numbers.shape))
    if not (fits and np.all((numbers >= least) & (numbers <= most))):
        lengths = " rows of ".join(f"{'up to ' * (len(side) > 1)}{side[-1]}" for side in sides)
        wanted = f"{lengths} numbers" if sides else "a number"
        raise ValueError(f"{label or key} must be {wanted} from {least} to {most}")
    return numbers
