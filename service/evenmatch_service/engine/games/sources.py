"""Turns a game's source into a game, and says what an edit takes away."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.exchange import StartingKnowledge
from evenmatch_service.game.definition import MAX_SPECIES, MAX_STATS, Game
from evenmatch_service.game.parsing import MAX_JSON_BYTES, GameFileError, Reader, parse_game
from evenmatch_service.game.spreadsheets import listing
from evenmatch_service.game.wording import show
from evenmatch_service.records.games import Source


class Definition(NamedTuple):
    game: Game
    source: Source
    is_bundled: bool = False
    """It is the bundled game, rather than a file that the user named."""


def define(text: bytes, label: str, read: Reader) -> Definition:
    """Keeps a copy of each file that the text names. Raises GameFileError."""
    files: dict[str, bytes] = {}
    game = parse_game(text, label, lambda name: files.setdefault(name, read(name)))
    if game.director and game.director.knowledge is not None:
        try:
            StartingKnowledge(game.director.knowledge, DEFAULT_CONFIG)
        except ValueError as error:
            raise GameFileError(
                label, [f"director.knowledge: {error}"], [("director", "knowledge")]
            ) from None
    return Definition(game, Source(text, files))


def define_file(path: Path) -> Definition:
    """Raises GameFileError, or OSError."""

    def read(path: Path) -> bytes:
        with path.open("rb") as file:
            return file.read(MAX_JSON_BYTES + 1)  # Just past the largest limit of any file.

    return define(read(path), str(path), lambda name: read(path.parent / name))


def define_stored(source: Source, name: str) -> Definition:
    return define(source.text, name, reader(source.files))


def reader(files: Mapping[str, bytes]) -> Reader:
    def read(name: str) -> bytes:
        if name not in files:
            raise ValueError("the file is not among those sent, nor in the current revision")
        return files[name]

    return read


def retire_stats(
    retired: Mapping[str, Sequence[str]], old: Game | None, new: Game
) -> dict[str, list[str]]:
    """For each species, the stats that `new` lacks and earlier revisions had.

    A species that is gone keeps all of its own, in case it is put back.
    """
    before = {name: species.fitness for name, species in old.species.items()} if old else {}
    result = {}
    for name in dict.fromkeys((*retired, *before)):
        earlier = dict.fromkeys((*retired.get(name, ()), *before.get(name, ())))
        kept = new.species[name].fitness if name in new.species else {}
        if gone := [stat for stat in earlier if stat not in kept]:
            result[name] = gone[-MAX_STATS:]
    forgotten = [name for name in result if name not in new.species][:-MAX_SPECIES]
    return {name: stats for name, stats in result.items() if name not in forgotten}


def with_retired_stats(game: Game, retired: Mapping[str, Sequence[str]]) -> Game:
    """Gives them a weight of 0, so that agents from an older build can still be reported."""
    all_species = {
        name: species.model_copy(
            update={"fitness": dict.fromkeys(retired.get(name, ()), 0.0) | species.fitness}
        )
        for name, species in game.species.items()
    }
    return game.model_copy(update={"species": all_species})


def losses(old: Game, new: Game) -> list[str]:
    """A sentence for each thing that builds in play may rely on, and the edit removes."""
    found = []
    for name, species in old.species.items():
        if name not in new.species:
            found.append(f"Species {show(name)} is gone: it cannot spawn. Its records are kept.")
            continue
        if species.cost and not new.species[name].cost:
            found.append(f"{show(name)} has no cost, so it is in no more waves.")
        if species.selection != new.species[name].selection:
            found.append(
                f"{show(name)} has another selection: populations keep their likeliest families, "
                "and forget the rest for good."
            )
        found += [
            f"Option {show(option)} of {show(trait)} in {show(name)} is gone."
            for trait, kept in new.species[name].traits.items()
            for option in (species.traits[trait].choices or () if trait in species.traits else ())
            if option not in (kept.choices or ())
        ]
        found += [
            f"Trait {show(trait)} of {show(name)} is gone, and so is what was learned of it."
            for trait in species.traits
            if trait not in new.species[name].traits
        ]
        found += [
            f"Trait {show(trait)} of {show(name)} was a number, and what was learned of it is gone."
            for trait, kept in new.species[name].traits.items()
            if kept.choices and trait in species.traits and species.traits[trait].range
        ]
        found += [
            f"Stat {show(stat)} of {show(name)} is retired: it is accepted, with a weight of 0."
            for stat in species.fitness
            if stat not in new.species[name].fitness
        ]
    if old.director and new.director:
        kept_knobs = new.knob_names
        found += [f"Knob {show(k)} is gone." for k in old.knob_names if k not in kept_knobs]
        found += [
            f"Condition {show(condition)} is gone: a build that sends it is refused."
            for condition in old.director.conditions
            if condition not in new.director.conditions
        ]
        if gone := [content for content in old.contents if content not in new.contents]:
            found.append(
                f"{len(gone):,} of the contents will play with the game's own target and knobs: "
                f"{listing(gone)}."
            )
    elif old.director:
        found.append("The director is gone: no encounter can begin. Its records are kept.")
    return found + _changes_to_experiment(old, new)


def _changes_to_experiment(old: Game, new: Game) -> list[str]:
    if (before := old.experiment) is None:
        return []
    name = show(before.name)
    if new.experiment is None or new.experiment.name != before.name:
        return [f"Experiment {name} ends. Its readout is kept."]
    after, found = new.experiment, []
    kept = [arm for arm in before.arms if arm in after.arms]
    if changed := [arm for arm in kept if old.under(arm).director != new.under(arm).director]:
        found.append(
            f"The settings change for {listing(changed)}, so the readout of {name} will mix old "
            "and new. To count afresh, give the experiment a new name."
        )
    found += [
        f"Arm {show(arm)} is gone. Its players go to other arms, and no longer count in {name}."
        for arm in before.arms
        if arm not in kept
    ]
    if after.control != before.control:
        found.append(
            f"Arms will be compared with {show(after.control)}, not with {show(before.control)}."
        )
    return found
