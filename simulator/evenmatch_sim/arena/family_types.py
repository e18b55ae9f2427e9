"""The thesis's four broad types of predator, read from a family's name."""

from __future__ import annotations

from enum import StrEnum


class FamilyType(StrEnum):
    """Totally or moderately attacking or defensive, by the first two trade-offs.

    The thesis names the types but never lists the mapping. Its text fits Attack as attacking and
    Health as defensive. The second half is ours: Hunger is a reserve, as Health is, so it counts
    as defensive, and Metabolism as attacking.
    """

    ATK_T = "atkT"
    ATK = "atk"
    DEF = "def"
    DEF_T = "defT"

    @classmethod
    def of(cls, family: str) -> FamilyType:
        """The type of a family such as `CorAtHuLiNCorAgLPaHCoLSeH`."""
        for prefix, family_type in _TYPE_BY_PREFIX.items():
            if family.startswith(prefix):
                return family_type
        raise ValueError(
            f"an arena family starts with one of {', '.join(_TYPE_BY_PREFIX)}, got {family!r}"
        )

    @property
    def attacking(self) -> bool:
        return self in (FamilyType.ATK_T, FamilyType.ATK)


_TYPE_BY_PREFIX = {
    "CorAtMe": FamilyType.ATK_T,
    "CorAtHu": FamilyType.ATK,
    "CorHeMe": FamilyType.DEF,
    "CorHeHu": FamilyType.DEF_T,
}
