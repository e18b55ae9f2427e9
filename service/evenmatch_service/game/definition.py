"""What a game file may say."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, WrapSerializer, model_validator

from evenmatch_service import ids
from evenmatch_service.game.contents import ContentName, ContentPlan, check_contents
from evenmatch_service.game.direction import NO_ALLY, Direction, knob_value
from evenmatch_service.game.experiment import Experiment
from evenmatch_service.game.formulas import Formulas
from evenmatch_service.game.genes import Genomes, Layout
from evenmatch_service.game.level_sheets import LevelSheet
from evenmatch_service.game.schema import MAX_KEYS, MAX_MAGNITUDE, MistakeError, Name, Table
from evenmatch_service.game.templates import MAX_TEMPLATES, template_genomes
from evenmatch_service.game.traits import MAX_TRAITS, Axis, Trait
from evenmatch_service.game.wording import show, suggest

MAX_SPECIES = 256
MAX_STATS = 128
NO_DIRECTOR = "found contents, but no director to apply them; expected a table [director]"


class Species(Table):
    traits: dict[Name, Trait] = Field(
        min_length=1,
        max_length=MAX_TRAITS,
        description=f"a table of 1 to {MAX_TRAITS} traits, such as health = {{ range = [1, 9] }}",
    )
    fitness: dict[Name, float] = Field(
        min_length=1,
        max_length=MAX_STATS,
        description=f"a finite weight for each of 1 to {MAX_STATS} stats, such as kills = 50",
    )
    trade_offs: list[Annotated[list[str], Field(min_length=2, fail_fast=True)]] = Field(
        [], description='groups of two or more traits, such as [["health", "attack"]]'
    )
    selection: Literal["adaptive", "thesis"] = Field(
        "adaptive", description='"adaptive" or "thesis"'
    )
    follows: Axis = Field("opponent", description='"opponent" or "ally"')
    sharing: bool = Field(True, description="true or false")
    cost: float | None = Field(
        None, gt=0, le=MAX_MAGNITUDE, description="a number above 0 and up to 1e15, such as 5"
    )
    max_share: float = Field(
        0.6, gt=0, le=1, description="a share of a wave's budget, above 0 and at most 1"
    )
    # The parser puts a file's templates here, in place of its name.
    templates: list[dict[str, object]] = Field(
        [],
        max_length=MAX_TEMPLATES,
        description=f"a file name, or up to {MAX_TEMPLATES} tables such as [{{ health = 150 }}]",
    )

    @model_validator(mode="after")
    def _trades_each_number_at_most_once(self) -> Self:
        seen = set()
        for name in (name for group in self.trade_offs for name in group):
            if name not in self.traits:
                problem = f", which is not a trait of this species. {suggest(name, self.traits)}"
            elif self.traits[name].choices:
                problem = ", which has choices; expected only traits with a range"
            elif name in seen:
                problem = " twice; expected each trait in one trade-off at most"
            else:
                seen.add(name)
                continue
            raise MistakeError("trade_offs", f"found {show(name)}{problem}")
        return self

    @model_validator(mode="after")
    def _can_be_in_waves(self) -> Self:
        if self.cost is not None and self.follows == "ally":
            message = "found a species that follows the ally; expected only opponents in waves"
            raise MistakeError("cost", message)
        if self.cost is None and "max_share" in self.model_fields_set:
            message = "found no cost beside it; expected one, such as cost = 5, to be in waves"
            raise MistakeError("max_share", message)
        return self

    @model_validator(mode="after")
    def _templates_fit(self) -> Self:
        self.founders()
        return self

    @property
    def shares(self) -> bool:
        """The thesis's rule has no sharing."""
        return self.sharing and self.selection == "adaptive"

    def founders(self) -> Genomes:
        """The templates as genomes."""
        return template_genomes(self.traits, self.layout, self.templates)

    def defaults(self, first: int, count: int) -> Genomes:
        """The species as authored: its templates in turn, from number `first`.

        Without templates, numbers are in the middle, and choices take their options in turn.
        """
        turns = np.arange(first, first + count)
        if self.templates:
            return self.founders()[turns % len(self.templates)]
        genomes = template_genomes(self.traits, self.layout, [{}]).repeat(count, axis=0)
        genomes[:, self.layout.choice_columns] = turns[:, np.newaxis] % self.layout.option_counts
        return genomes

    @cached_property
    def formulas(self) -> Formulas:
        return Formulas(self.traits, self.layout)

    @cached_property
    def trait_digests(self) -> tuple[int, ...]:
        """For each column of the layout, 32 bits that depend on all that gives its gene a value."""
        rivals = {name: sorted(group) for group in self.trade_offs for name in group}

        def digest(name: str) -> int:
            trait = self.traits[name]
            number = trait.range, trait.scale, trait.integer, rivals.get(name)
            return ids.digest(name, number, sorted(trait.choices or ())) >> 32

        return tuple(map(digest, self.layout.columns))

    @cached_property
    def ranges(self) -> dict[str, list[float]]:
        return {name: trait.range for name, trait in self.traits.items() if trait.range}

    @cached_property
    def layout(self) -> Layout:
        traded = {name for group in self.trade_offs for name in group}
        traits = self.traits.items()
        return Layout(
            trade_offs=tuple(map(tuple, self.trade_offs)),
            free=tuple(name for name, trait in traits if trait.range and name not in traded),
            choices=tuple((name, tuple(trait.choices)) for name, trait in traits if trait.choices),
        )


def _dump(contents: object, dump_tables: SerializerFunctionWrapHandler) -> object:
    return contents.columns() if isinstance(contents, LevelSheet) else dump_tables(contents)


class Game(Table):
    name: Name = Field(description='the name that calls use, such as "forest"')
    species: dict[Name, Species] = Field(
        {},
        max_length=MAX_SPECIES,
        description=f"up to {MAX_SPECIES} species, such as a table [species.wolf]",
    )
    director: Direction | None = Field(None, description="a table [director]")
    # The parser puts a `LevelSheet` here, in place of a file's name.
    contents: Annotated[Mapping[ContentName, ContentPlan], WrapSerializer(_dump)] = Field(
        {},
        description=f"up to {MAX_KEYS:,} tables such as [contents.boss], or a level sheet's name",
    )
    experiment: Experiment | None = Field(None, description="a table [experiment]")

    @model_validator(mode="after")
    def _has_something_to_adjust(self) -> Self:
        if not (self.species or self.director):
            raise MistakeError("species", "missing; expected [species.NAME], [director] or both")
        for name, species in self.species.items():
            if species.follows == "ally" and not (self.director and self.director.ally):
                raise MistakeError(("species", name, "follows"), NO_ALLY)
        if self.director:
            check_contents(self.contents, self.director)
        elif self.contents:
            raise MistakeError("contents", NO_DIRECTOR)
        return self

    @model_validator(mode="after")
    def _arms_can_be_played(self) -> Self:
        if self.experiment is None:
            return self
        if self.director is None:
            message = "found no encounters to count; expected a table [director] too"
            raise MistakeError("experiment", message)
        for name, arm in self.experiment.arms.items():
            try:
                arm.applied_to(self.director)
            except MistakeError as error:
                raise MistakeError(("experiment", "arms", name, *error.path), str(error)) from None
        return self

    def under(self, arm: str) -> Game:
        """The game as one arm of its experiment plays it."""
        assert self.director is not None
        assert self.experiment is not None
        director = self.experiment.arms[arm].applied_to(self.director)
        return self.model_copy(update={"director": director, "experiment": None})

    @property
    def adapts(self) -> bool:
        return self.director is None or self.director.adapt

    def content_target(self, content: str) -> float | None:
        """The target that this content is held at, if it has one of its own."""
        contents = self.contents
        if type(contents) is LevelSheet:  # `isinstance` is slow for an abstract class's child.
            return contents.target_of(content)
        plan = contents.get(content)
        return plan.target_win_rate if plan else None

    def knob_values(
        self, content: str, opponent_level: float, ally_level: float
    ) -> dict[str, float]:
        """The director's knobs, in the content's own ranges where it has them."""
        assert self.director is not None
        values = self.director.knob_values(opponent_level, ally_level)
        if plan := self.contents.get(content):
            levels = {"opponent": opponent_level, "ally": ally_level}
            for name, knob in plan.knobs.items():
                integer, follows = knob.kind(self.director.knobs.get(name))
                values[name] = knob_value(knob.range, integer, levels[follows])
        return values

    @property
    def knob_names(self) -> list[str]:
        """The director's, and then those that only some contents have."""
        plans = () if isinstance(self.contents, LevelSheet) else self.contents.values()
        usual = self.director.knobs if self.director else {}
        return list(dict.fromkeys((*usual, *(name for plan in plans for name in plan.knobs))))
