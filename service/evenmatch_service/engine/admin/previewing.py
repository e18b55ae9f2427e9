"""The use case that tries an edit on simulated players, and says what they cannot show."""

from __future__ import annotations

import asyncio
import copy
import textwrap
import tomllib
from collections.abc import Sequence
from typing import NamedTuple

from evenmatch_service.director.exchange import StartingKnowledge
from evenmatch_service.director.model import Model
from evenmatch_service.director.preview import SIMULATED_KEYS, Fared, newcomers, play, summarise
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.games.sources import Definition
from evenmatch_service.engine.insight.queries import Insight
from evenmatch_service.game.definition import Game
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.wording import dotted, flattened
from evenmatch_service.records.games import Source

_PLAYER_BUDGET = 36
"""Of each kind, shared by the settings that one preview tries, of which there are 32 at most."""
_MOST_PLAYERS = 10
_REST_S = 0.01
"""After each simulated player, who takes about 2 ms. It is long enough to answer a whole call."""
_LONGEST_VALUE = 80

_TraitValues = dict[tuple[str, str], list[float]]
"""By species and trait."""


class TraitChange(NamedTuple):
    species: str
    trait: str
    before: list[float]
    after: list[float]


class ArmPreview(NamedTuple):
    arm: str
    before: list[Fared]
    after: list[Fared]
    traits: list[TraitChange]


class Change(NamedTuple):
    name: str
    before: str = ""
    after: str = ""


class Preview(NamedTuple):
    lesson_count: int
    arms: list[ArmPreview]
    unsimulated: list[Change]


class Previewing:
    def __init__(self, games: Games, insight: Insight) -> None:
        self._games = games
        self._insight = insight
        self._turn = asyncio.Lock()
        """One at a time, so that many editors take no more from play than one."""

    async def preview(self, old: Definition | None, new: Definition) -> Preview:
        pairs = _compared(old.game if old else None, new.game)
        directions = [each for pair in pairs.values() for each in pair if each]
        distinct = [each for n, each in enumerate(directions) if each not in directions[:n]]
        player_count = min(_PLAYER_BUDGET // max(len(distinct), 1), _MOST_PLAYERS)
        model = await self._model(new.game)
        async with self._turn:
            fared = [await _simulate(direction, model, player_count) for direction in distinct]
            unsimulated = await asyncio.to_thread(_unsimulated, old, new)
        arms = []
        for arm, pair in pairs.items():
            before, after = (fared[distinct.index(each)] if each else [] for each in pair)
            was = _authored_traits(old.game, before) if old else {}
            changes = _trait_changes(was, _authored_traits(new.game, after))
            arms.append(ArmPreview(arm, before, after, changes))
            await asyncio.sleep(0)  # A game may have many species, and many arms.
        return Preview(model.knowledge.lesson_count, arms, unsimulated)

    async def _model(self, game: Game) -> Model:
        config = self._games.director_config
        if self._games.find(game.name):
            live, _ = await self._insight.model(game.name)
            return Model(copy.deepcopy(live.knowledge), config)  # Play goes on changing it.
        start = game.director.knowledge if game.director else None
        return Model(StartingKnowledge(start, config).knowledge(), config)


async def _simulate(direction: Direction, model: Model, player_count: int) -> list[Fared]:
    """Not in a thread, which would keep a call waiting for the interpreter after each read."""
    fared = []
    for kind in newcomers(model, player_count):
        played = []
        for newcomer in kind:
            played.append(play(direction, model, newcomer))
            await asyncio.sleep(_REST_S)
        fared.append(summarise(direction, played))
    return fared


def _authored_traits(game: Game, kinds: Sequence[Fared]) -> _TraitValues:
    """Of each species' first agent as authored, at the levels of each kind of player."""
    values: _TraitValues = {}
    for name, species in game.species.items():
        genes = species.defaults(0, 1)[0].tolist()
        for fared in kinds:
            level = fared.ally_level if species.follows == "ally" else fared.opponent_level
            numbers, _ = species.formulas.traits_of(genes, level)
            for trait, value in numbers.items():
                values.setdefault((name, trait), []).append(value)
    return values


def _trait_changes(before: _TraitValues, after: _TraitValues) -> list[TraitChange]:
    return [
        TraitChange(*key, before.get(key, []), after.get(key, []))
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def _compared(old: Game | None, new: Game) -> dict[str, tuple[Direction | None, Direction | None]]:
    """By arm, what its players have before and after. That goes for an experiment that ends too."""
    experiment = new.experiment or (old.experiment if old else None)
    arms = experiment.arms if experiment else [""]
    return {arm: (_under(old, arm), _under(new, arm)) for arm in arms} if new.director else {}


def _under(game: Game | None, arm: str) -> Direction | None:
    if game and game.experiment:
        return game.under(arm).director if arm in game.experiment.arms else None
    return game.director if game else None


def _unsimulated(old: Definition | None, new: Definition) -> list[Change]:
    if old is None:
        return []
    before, after = _values(old.source), _values(new.source)
    keys = [
        Change(dotted(path), _shortened(before.get(path, "")), _shortened(after.get(path, "")))
        for path in {**before, **after}
        if before.get(path) != after.get(path) and not _is_simulated(path)
    ]
    files = new.source.files.items()
    return [Change(name) for name, data in files if old.source.files.get(name, data) != data] + keys


def _values(source: Source) -> dict[tuple[str, ...], str]:
    return dict(flattened(tomllib.loads(source.text.decode("utf-8-sig"))))


def _is_simulated(path: Sequence[str]) -> bool:
    match path:
        case ["experiment", "name"] | ["experiment", "arms", _, "share"]:
            return True
        case ["director", key] | ["experiment", "arms", _, key]:
            return key in SIMULATED_KEYS
    return False


def _shortened(value: str) -> str:
    return textwrap.shorten(value, _LONGEST_VALUE, placeholder=" ...")
