"""How much more a player's scores say than wins and losses would."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_service.director.config import DirectorConfig


class Dispersion(NamedTuple):
    """Fading sums over recent results. Their total is what wins and losses alone would vary by."""

    error: float = 0.0
    """Of `(score - chance) ** 2`."""
    partiality: float = 0.0
    """Of `score * (1 - score)`, which is zero for a win or a loss."""

    def after(self, score: float, chance: float, config: DirectorConfig) -> Dispersion:
        return Dispersion(
            config.dispersion_decay * self.error + (score - chance) ** 2,
            config.dispersion_decay * self.partiality + score * (1.0 - score),
        )

    def worth(self, explained: float, config: DirectorConfig) -> float:
        """Of the next result, in wins or losses. It must not depend on that result.

        `explained` is the share of a win or loss's variance that is doubt about the player.
        """
        error = self.error + config.least_error
        noise = error / (error + self.partiality)
        return 1.0 / (noise + (1.0 - noise) * explained)
