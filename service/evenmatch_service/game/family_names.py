"""Family names in the thesis's pattern, such as CorAtHuLiNCorAgLPaHCoLSeH."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from evenmatch_service.game.genes import FamilyKey, Layout
from evenmatch_service.game.traits import Trait


@lru_cache(maxsize=4096)
def family_name(layout: Layout, key: FamilyKey) -> str:
    """`Cor` and each trade-off's largest trait, then `NCor` and each other trait's state."""
    parts = [names[state] for names, state in zip(_gene_names(layout), key, strict=True)]
    traded, others = parts[: len(layout.trade_offs)], parts[len(layout.trade_offs) :]
    return "".join((["Cor", *traded] if traded else []) + (["NCor", *others] if others else []))


def family_key(layout: Layout, name: str) -> FamilyKey:
    """Raises ValueError if no family of this layout has the name."""
    codes = _gene_names(layout)
    pattern = "".join(f"(?:NCor)??({'|'.join(each)})" for each in codes)
    if not (match := re.fullmatch(f"(?:Cor)??{pattern}", name)):
        raise ValueError(f"{name} is not a family of this species")
    return bytes(each.index(code) for each, code in zip(codes, match.groups(), strict=True))


def family_parts(
    layout: Layout, traits: Mapping[str, Trait]
) -> list[tuple[str, list[tuple[str, str]]]]:
    """The parts of a name in order: what each is about, and its codes with their meanings."""

    def halves(name: str) -> list[str]:
        first, second = traits[name].range or (0, 1)
        return [f"low {name}", f"high {name}"][:: 1 if first <= second else -1]

    parts = [
        *((" or ".join(group), [f"favours {n}" for n in group]) for group in layout.trade_offs),
        *((name, halves(name)) for name in layout.free),
        *((name, [f"{name}: {o}" for o in options]) for name, options in layout.choices),
    ]
    return [
        (name, list(zip(codes, meanings, strict=True)))
        for (name, meanings), codes in zip(parts, _gene_names(layout), strict=True)
    ]


@lru_cache(maxsize=1024)
def _gene_names(layout: Layout) -> list[list[str]]:
    """What each state of each gene adds to a name."""
    short = dict(zip(layout.columns, _abbreviate(layout.columns), strict=True))
    return [
        *([short[name] for name in group] for group in layout.trade_offs),
        *([short[name] + "L", short[name] + "H"] for name in layout.free),
        *([short[name] + o for o in _abbreviate(options)] for name, options in layout.choices),
    ]


def _abbreviate(names: Sequence[str]) -> list[str]:
    """Two letters of each name, or as many more as it takes to tell it from the others."""
    words = [re.sub(r"[\W_]", "", name).lower() or "x" for name in names]
    # Names that differ only in case or punctuation are told apart by position.
    while len(set(words)) < len(words):
        words = [f"{w}{i + 1}" if words.count(w) > 1 else w for i, w in enumerate(words)]
    result = []
    for word in words:
        length = 2
        while any(other != word and other[:length] == word[:length] for other in words):
            length += 1
        result.append(word[:length].capitalize())
    return result
