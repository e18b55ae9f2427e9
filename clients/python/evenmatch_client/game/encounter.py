"""One attempt that is won, lost or scored, as a game holds it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evenmatch_client.game.documents import Document, clip, finite
from evenmatch_client.game.log import Log
from evenmatch_client.game.plan import Plan, Source


@dataclass(frozen=True)
class Brief:
    """What the game asks of one encounter. None leaves a matter to the game file."""

    content: str = ""
    """The map, boss or mode."""
    target_win_rate: float | None = None
    opponent_level: float | None = None
    """Fixes this level."""
    ally_level: float | None = None
    min_opponent_level: float | None = None
    max_opponent_level: float | None = None
    teammates: Sequence[str] = ()
    """A ticket from each of the others in the party."""
    conditions: Mapping[str, float] = field(default_factory=dict)

    def write(self) -> Document:
        """What is not a finite number counts as unset."""
        numbers = {
            "targetWinRate": self.target_win_rate,
            "opponentLevel": self.opponent_level,
            "allyLevel": self.ally_level,
            "minOpponentLevel": self.min_opponent_level,
            "maxOpponentLevel": self.max_opponent_level,
        }
        brief = Document(content=str(self.content), **fractions(numbers))
        if self.teammates:
            listed = [self.teammates] if isinstance(self.teammates, str) else self.teammates
            brief["teammates"] = list(map(str, listed))
        if self.conditions:
            brief["conditions"] = Document(all=dict(self.conditions)).table("all")
        return brief


def fractions(values: Mapping[str, float | None]) -> dict[str, float]:
    """Those that are finite numbers, held to [0, 1]."""
    return {key: clip(x) for key, value in values.items() if (x := finite(value)) is not None}


class Encounter:
    def __init__(self, document: Document, plan: Plan, log: Log) -> None:
        self.document = document
        """A PlayedEncounter with no result yet, and the source, arm, knobs and prediction."""
        self._log = log
        self.id = document.text("id")
        self.source = Source.read(document.text("source"))
        self.arm = document.text("arm")
        """The player's arm of the game's experiment when it began. Empty if there is none."""
        self.opponent_level = document.number("opponentLevel")
        self.ally_level = document.number("allyLevel")
        self.knobs = document.table("knobs")
        self.win_chance = document.number("winChance")
        self.saturated = document.get("saturated") is True
        opponent = plan.nearest("opponent", self.opponent_level)
        self.opponent_rung = opponent.rung if opponent else None
        """None if the axis has no ladder, or offline if no brain of it was saved or shipped."""
        self.opponent_brain = opponent.brain if opponent else None
        """Set whenever its rung is."""
        ally = plan.nearest("ally", self.ally_level)
        self.ally_rung = ally.rung if ally else None
        self.ally_brain = ally.brain if ally else None

    @property
    def brief(self) -> Document:
        return self.document.child("brief")

    def knob(self, name: str, default: float) -> float:
        if name not in self.knobs and self.source is not Source.NONE:
            self._log.lacks("the game", "knob", name, self.knobs)
        return self.knobs.get(name, default)
