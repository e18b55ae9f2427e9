"""What keeps a retry from being harder than the try that was lost."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.context import Context
from evenmatch_service.director.curve import Curve
from evenmatch_service.director.encounter import Brief, Encounter


class LostTry(NamedTuple):
    target: float
    opponent_level: float
    ally_level: float | None
    shift: float = 0.0
    """What teammates and conditions added to the player."""
    context_tag: int = 0
    """Tells one set of teammates and conditions from another."""

    @classmethod
    def of(cls, played: Encounter) -> LostTry:
        # A level that was imposed from outside must not bind the next try.
        most = 1.0 if played.is_capped else played.opponent_level
        if context := played.context:
            tag = _tag_of(played.brief, context)
            return cls(played.target, most, played.ally_level, context.shift, tag)
        return cls(played.target, most, played.ally_level)

    def allowing_for(self, brief: Brief, context: Context | None, curve: Curve) -> LostTry:
        """Better gear or teammates leave room for a higher level, by as much as they add."""
        gain = (context.shift if context else 0.0) - self.shift
        if gain <= 0.0 or (context and _tag_of(brief, context) == self.context_tag):
            return self
        threat = curve.threat(self.opponent_level) + gain
        return self._replace(opponent_level=curve.opponent_level_for(threat))


def _tag_of(brief: Brief, context: Context) -> int:
    values = sorted((name, float(value)) for name, value in brief.conditions.items())
    return ids.digest(context.roster, values) >> 1
