"""What is known about one player."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evenmatch_service.director import parameters as at
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.dispersion import Dispersion
from evenmatch_service.director.jumps import JumpOdds
from evenmatch_service.director.maths import clip, dot
from evenmatch_service.director.mix import UNNAMED
from evenmatch_service.director.model import Model


@dataclass(slots=True)
class Offset:
    """How much better a player does on one content than their skill says, in logits.

    It also follows their streak of like results there, which may mean that the result is sure.
    """

    mean: float
    variance: float
    try_count: int = 0
    losses_in_a_row: int = 0
    streak_won: bool = True
    streak_evidence: float = 0.0
    sure: float = 0.0
    """The chance that the content cannot be lost or, in a streak of losses, won."""
    moved: float = 0.0
    """How far the streak would have moved the skill."""
    withheld: float = 0.0
    """The part of that which has been put down to the content instead."""

    @property
    def is_unbeaten(self) -> bool:
        """Whether it has been tried, and never won."""
        return 0 < self.losses_in_a_row == self.try_count


class Usual(NamedTuple):
    """A condition's recent values for one player, as shares of its range."""

    mean: float
    variance: float = 0.0
    encounter_count: int = 0


@dataclass(slots=True)
class Skill:
    """A Gaussian belief about the difficulty at which the player wins half of the time.

    That is alone, and in their usual conditions.
    """

    mean: float = 0.0
    variance: float = 0.0
    encounter_count: int = 0
    win_count: float = 0
    """The sum of the scores."""
    dispersion: Dispersion = field(default_factory=Dispersion)
    jump_odds: JumpOdds = field(default_factory=JumpOdds)

    usuals: dict[str, Usual] = field(default_factory=dict)
    party_offset: float = 0.0
    """How much better they do in a party than their skill says, as when they are carried."""
    party_certainty: float = 0.0
    """How much results have taken from the offset's prior variance."""
    party_drift: float = 0.0
    """The variance of how far skill may have wandered since they last played alone."""

    sole_margin: float | None = None
    """While a player has sent only one value, it is taken for a placeholder. Then it is -1."""
    margin_total: float = 0.0
    """What margins have added to the player's results, in wins."""
    hold: float = 0.0
    """Added to the mean when levels are chosen, so that a narrow win does not lower them."""

    offsets: dict[int, Offset] = field(default_factory=dict)
    """By the content's tag, the most recently played last."""
    content: int = UNNAMED
    """The tag of the content in hand."""
    run_length: int = 0
    """How many results in a row have been on it."""
    neighbourhood: float = 0.0
    """The difficulty of recent contents, which a little-known one is expected to share."""
    drifted: float = 0.0
    """How far skill seems to have moved since the player began, beyond the usual practice."""

    sensitivities: list[float] = field(default_factory=lambda: [0.0] * len(at.NAMES))
    """The derivative of the mean in each of the game's parameters."""
    variance_sensitivities: list[float] = field(default_factory=lambda: [0.0] * at.SHAPING_COUNT)
    basis: float = 0.0
    """The sensitivities times the parameters that the mean was worked out from."""

    @property
    def is_one_sided(self) -> bool:
        """Whether the player has only ever won, or only lost."""
        return self.win_count in (0, self.encounter_count)

    def correction(self, model: Model) -> float:
        """What to add to the mean, for what the game has learned since it was worked out."""
        return self._limited(dot(self.sensitivities, model.parameters) - self.basis, model)

    def turn_to(self, tag: int, model: Model) -> None:
        """Brings the belief up to date, for an encounter on this content."""
        if not self.encounter_count:
            self.variance = model.newcomer_sd**2
            self.sensitivities[at.NEWCOMER_MEAN] = 1.0
            self.variance_sensitivities[at.LOG_NEWCOMER_SD] = 2.0 * self.variance
            self.mean = self.basis = model.newcomer_mean
        basis = dot(self.sensitivities, model.parameters)
        self.mean, self.basis = self.mean + self._limited(basis - self.basis, model), basis
        if tag != self.content:
            if left := self.offsets.get(self.content):
                self.withhold(left, left.sure, model)
            self.content, self.run_length = tag, 0

    def copy(self) -> Skill:
        """One that `turn_to` and `rest` can be tried on."""
        offsets = dict(self.offsets)
        if left := offsets.get(self.content):
            offsets[self.content] = replace(left)
        return replace(
            self,
            offsets=offsets,
            sensitivities=self.sensitivities.copy(),
            variance_sensitivities=self.variance_sensitivities.copy(),
        )

    def party_variance(self, config: DirectorConfig) -> float:
        return config.party_offset_sd**2 - self.party_certainty

    def leave_party(self, config: DirectorConfig) -> None:
        """After a long time in parties, the solo game is less sure, and starts gently."""
        caution = config.party_caution * self.party_drift / (self.party_drift + self.variance)
        carried = caution * math.sqrt(self.party_drift)
        self.mean -= carried
        self.party_offset += carried
        self.widen(self.party_drift, config)
        self.party_drift = 0.0

    def get_used_to(self, conditions: Mapping[str, float], model: Model) -> None:
        """Moves the usual values towards these. Skill takes on what that is worth."""
        for name, value in conditions.items():
            mean, variance, count = self.usuals.get(name) or Usual(value)
            count = min(count + 1, model.config.usual_encounters)
            step = (value - mean) / count
            variance = (1.0 - 1.0 / count) * (variance + step * (value - mean))
            self.usuals[name] = Usual(mean + step, variance, count)
            self.mean += model.effects.total({name: step})

    def withhold(self, offset: Offset, share: float, model: Model) -> None:
        """Moves that share of what a streak has taught from the skill to the offset."""
        change = share * offset.moved - offset.withheld
        offset.withheld += change
        offset.mean += model.slope * change
        self.mean -= change
        self.drifted -= change

    def widen(self, variance: float, config: DirectorConfig) -> None:
        self.variance += clip(config.largest_skill_sd**2 - self.variance, 0.0, variance)

    def rest(self, seconds: float, config: DirectorConfig) -> None:
        """A break makes skill less certain, and probably lower."""
        if seconds < config.shortest_break_s:
            return
        effect = seconds**2 / (seconds**2 + config.break_s**2)
        # A player who only ever plays now and then has been rated at their rusty best already.
        sureness = min((0.5 * config.break_sd) ** 2 / self.variance, 1.0)
        self.mean -= effect**2 * sureness * config.break_loss
        self.widen(effect * config.break_sd**2, config)

    @staticmethod
    def _limited(correction: float, model: Model) -> float:
        return clip(correction, -model.config.largest_correction, model.config.largest_correction)
