"""What a margin says beyond who won. Only its rank among recent ones is used, never its scale."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class MarginSample:
    """The latest margins of a game's wins, or of its losses."""

    margins: list[float] = field(default_factory=list)
    chance: float = 0.5
    """The mean of those that were predicted for these results."""

    def add(self, margin: float, chance: float, size: int) -> None:
        self.margins = [*self.margins[1 - size :], margin]
        self.chance += (chance - self.chance) / len(self.margins)

    def excess(self, margin: float, chance: float) -> float:
        """How much more decisive than expected a result was, given its chance. The unit is a win.

        A result is the sign of the log-odds plus logistic noise, and a margin's rank tells the size
        of that sum. This is the score of the sum, less that of its sign. Ties share their ranks,
        so a margin that never varies says nothing.
        """
        below = above = 0
        for other in self.margins:
            if other < margin:
                below += 1
            elif other > margin:
                above += 1
        count = len(self.margins) + 1
        odds_ratio = (1.0 - chance) / (1.0 - self.chance)

        def share_beyond(rank: float) -> float:
            """Of the results that had this chance, those that are more decisive than the rank."""
            return (1.0 - rank) / (1.0 - rank + rank * odds_ratio)

        return chance * (1.0 - share_beyond(below / count) - share_beyond(1.0 - above / count))
