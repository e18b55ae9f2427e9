"""The file that ships with a build: the plan that a device follows until the service answers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from evenmatch.v1 import sync_pb2 as pb
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.exchange import StartingKnowledge
from evenmatch_service.director.model import Model
from evenmatch_service.game.definition import Game
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.genes import Genomes
from evenmatch_service.server.handlers import plans, rules
from evenmatch_service.server.http.sync_codec import document_of

FORMAT_VERSION = 2


def fallback_document(
    game: Game, evolved: Mapping[str, Genomes] = {}, learned: pb.Fallback | None = None
) -> dict[str, Any]:
    """As JSON values. A species in `evolved` starts to breed from the centre of those genomes.

    `learned` is from GetFallback. What it has takes the place of the game's starting knowledge.
    """
    fallback = pb.Fallback(game=game.name, rules=rules.rules_message(game, game.adapts))
    for species in fallback.rules.species:
        if species.name in evolved:
            layout = game.species[species.name].layout
            species.centre.update(rules.centre_of(layout, evolved[species.name]))
    if direction := game.director:
        fallback.MergeFrom(_starting_knowledge(direction))
        if learned is not None:
            fallback.ClearField("model")
            fallback.ClearField("standing")
            fallback.MergeFrom(learned)
        for name in game.contents:
            fallback.contents[name].MergeFrom(rules.content_message(game, name))
        for axis, ladder in direction.ladders.items():
            indices = range(len(ladder.rungs))
            fallback.rungs.extend(rules.rung_message(axis, ladder, index) for index in indices)
    return {"format_version": FORMAT_VERSION, **_tidy(document_of(fallback))}


def _starting_knowledge(direction: Direction) -> pb.Fallback:
    start = StartingKnowledge(direction.knowledge, DEFAULT_CONFIG)
    ratings = {name: start.content(name).rating for name in start.content_names}
    return plans.learned_message(direction, Model(start.knowledge(), DEFAULT_CONFIG), ratings)


def _tidy(value: Any) -> Any:
    """Keys in order, so that the same game gives the same file, and 3 in place of 3.0."""
    if isinstance(value, dict):
        return {key: _tidy(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return list(map(_tidy, value))
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**31
    return int(value) if is_whole else value
