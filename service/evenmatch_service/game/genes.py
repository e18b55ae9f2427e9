"""How a species' traits are laid out in a genome, and which family a genome belongs to."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Genomes: TypeAlias = NDArray[np.float32]
"""Shape (agent_count, width): a row for each agent and a column for each trait."""

FamilyKey: TypeAlias = bytes
"""One byte for each gene: a trade-off's largest trait, a free trait's half, or an option."""


class Feature(NamedTuple):
    """What can be averaged over agents: a number's place in its range, or having an option."""

    trait: str
    option: str = ""


@dataclass(frozen=True)
class Layout:
    """The columns of a genome: trade-offs first, then free traits, then traits with choices.

    A trade-off's columns hold shares that add up to 1. A free trait's column holds a number in
    [0, 1]. A choice's column holds the index of the option.
    """

    trade_offs: tuple[tuple[str, ...], ...]
    free: tuple[str, ...]
    choices: tuple[tuple[str, tuple[str, ...]], ...]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The name of the trait in each column."""
        traded = (name for group in self.trade_offs for name in group)
        return (*traded, *self.free, *(name for name, _ in self.choices))

    @cached_property
    def column_of(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.columns)}

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Every call looks things up by layout."""
        return hash((self.trade_offs, self.free, self.choices))

    @cached_property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def gene_count(self) -> int:
        """A whole trade-off is one gene, and so is each other trait."""
        return len(self.trade_offs) + len(self.free) + len(self.choices)

    @cached_property
    def family_count(self) -> int:
        """How many families the traits allow."""
        kinds = [*map(len, self.trade_offs), *(len(options) for _, options in self.choices)]
        return math.prod(kinds) << len(self.free)

    @cached_property
    def trade_off_columns(self) -> tuple[slice, ...]:
        ends = np.cumsum([len(group) for group in self.trade_offs]).tolist()
        return tuple(slice(start, end) for start, end in zip([0, *ends], ends, strict=False))

    @cached_property
    def free_columns(self) -> slice:
        start = sum(map(len, self.trade_offs))
        return slice(start, start + len(self.free))

    @cached_property
    def choice_columns(self) -> slice:
        return slice(self.free_columns.stop, self.width)

    @cached_property
    def option_counts(self) -> NDArray[np.int64]:
        return np.array([len(options) for _, options in self.choices], np.int64)

    @cached_property
    def gene_of_column(self) -> NDArray[np.int64]:
        sizes = [*map(len, self.trade_offs), *[1] * (len(self.free) + len(self.choices))]
        return np.repeat(np.arange(self.gene_count), sizes)

    @cached_property
    def features(self) -> list[Feature]:
        numbers = map(Feature, self.columns[: self.choice_columns.start])
        return [*numbers, *(Feature(name, o) for name, options in self.choices for o in options)]

    @cached_property
    def even_positions(self) -> dict[Feature, float]:
        """The mean of each feature, if nothing were favoured."""
        sizes = {name: len(group) for group in self.trade_offs for name in group}
        sizes |= {name: len(options) for name, options in self.choices}
        return {feature: 1 / sizes.get(feature.trait, 2) for feature in self.features}

    def leading_features(self, key: FamilyKey) -> list[Feature]:
        """Those that are 1 in the family's purest genome. The rest are 0."""
        states: list[Sequence[Feature | None]] = [
            *([Feature(name) for name in group] for group in self.trade_offs),
            *([None, Feature(name)] for name in self.free),
            *([Feature(name, option) for option in options] for name, options in self.choices),
        ]
        return list(filter(None, (each[state] for each, state in zip(states, key, strict=True))))

    def totals(self, genomes: Genomes) -> dict[Feature, float]:
        totals = genomes[:, : self.choice_columns.start].sum(axis=0, dtype=float).tolist()
        for column, count in enumerate(self.option_counts, self.choice_columns.start):
            totals += np.bincount(genomes[:, column].astype(int), minlength=count).tolist()
        return dict(zip(self.features, totals, strict=True))

    def random_genomes(self, count: int, rng: np.random.Generator) -> Genomes:
        """Draws genomes evenly from all that the species allows."""
        genomes = rng.random((count, self.width), np.float32)
        for group in self.trade_off_columns:
            genomes[:, group] = rng.dirichlet(np.ones(group.stop - group.start), count)
        options = rng.integers(0, self.option_counts, (count, len(self.choices)))
        genomes[:, self.choice_columns] = options
        return genomes

    def blend(
        self, start: Genomes, end: Genomes, share: float, rng: np.random.Generator
    ) -> Genomes:
        """Numbers go that share of the way. A choice is the end's with that chance."""
        genomes = (start + share * (end - start)).astype(np.float32).clip(0, 1)
        firsts, lasts = start[:, self.choice_columns], end[:, self.choice_columns]
        genomes[:, self.choice_columns] = np.where(rng.random(lasts.shape) < share, lasts, firsts)
        return genomes

    def family_keys(self, genomes: Genomes) -> list[FamilyKey]:
        """The family of each genome. Ties go to a trade-off's first trait, and to the low half."""
        keys = np.empty((len(genomes), self.gene_count), np.uint8)
        for gene, group in enumerate(self.trade_off_columns):
            keys[:, gene] = genomes[:, group].argmax(axis=1)
        first_choice = self.gene_count - len(self.choices)
        if self.free:
            keys[:, len(self.trade_offs) : first_choice] = genomes[:, self.free_columns] > 0.5
        if self.choices:
            keys[:, first_choice:] = genomes[:, self.choice_columns]
        result: list[FamilyKey] = keys.view(f"V{self.gene_count}").ravel().tolist()
        return result

    def from_names(self, named: Sequence[tuple[Mapping[str, float], Mapping[str, str]]]) -> Genomes:
        """From each agent's finite genes and choices. What is missing is as `inherit` makes it."""
        middle = [1 / len(group) for group in self.trade_offs for _ in group]
        numbers = list(zip(self.columns, middle + [0.5] * len(self.free), strict=False))
        genomes = np.empty((len(named), self.width), np.float32)
        rows = [list(starmap(genes.get, numbers)) for genes, _ in named]
        genomes[:, : len(numbers)] = np.array(rows).clip(0.0, 1.0)
        for column, (name, options) in enumerate(self.choices, len(numbers)):
            genomes[:, column] = [
                options.index(chosen[name]) if chosen.get(name) in options else turn % len(options)
                for turn, (_, chosen) in enumerate(named)
            ]
        for group in self.trade_off_columns:
            shares = genomes[:, group] + 1e-9  # Shares that are all zero become equal.
            genomes[:, group] = shares / shares.sum(axis=1, keepdims=True)
        return genomes

    def inherit(self, genomes: Genomes, old: Layout) -> Genomes:
        """Carries genomes over from before an edit of the game, matching traits by name.

        A new number starts in the middle. A new choice, or one whose option is gone, takes the
        options in turn.
        """
        numbers = {name: i for i, name in enumerate(old.columns[: old.choice_columns.start])}
        result = np.full((len(genomes), self.width), 0.5, np.float32)
        for group in self.trade_off_columns:
            result[:, group] = 1 / (group.stop - group.start)
        for column, name in enumerate(self.columns[: self.choice_columns.start]):
            if name in numbers:
                result[:, column] = genomes[:, numbers[name]]
        for names, group in zip(self.trade_offs, self.trade_off_columns, strict=True):
            if set(names) not in map(set, old.trade_offs):
                shares = result[:, group] + 1e-9  # Shares that are all zero become equal.
                result[:, group] = shares / shares.sum(axis=1, keepdims=True)
        old_options = dict(old.choices)
        for column, (name, options) in enumerate(self.choices, self.choice_columns.start):
            result[:, column] = np.arange(len(genomes)) % len(options)
            for old_index, option in enumerate(old_options.get(name, ())):
                if option in options:
                    took_it = genomes[:, old.columns.index(name)] == old_index
                    result[took_it, column] = options.index(option)
        return result
