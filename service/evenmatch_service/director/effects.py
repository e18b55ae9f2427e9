"""What a game's conditions, and the size and spread of a party, add to skill.

Each is a feature: a named number that is known before the encounter. Its effect is in units of
the level range, and all are learned together, since they often go together.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_service.director import kalman
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.parameters import Floats

Features = Mapping[str, float]
PARTY = "party "
"""The names of a party's features begin so. No condition's name can have a space."""


class Effects(NamedTuple):
    """A Gaussian belief. A feature that is not among the means has the prior, around zero."""

    means: dict[str, float] = {}  # noqa: RUF012 - never changed in place
    covariance: Sequence[Sequence[float]] = ()

    def total(self, features: Features) -> float:
        return sum(value * self.means.get(name, 0.0) for name, value in features.items())

    def covariance_of(self, left: Features, right: Features, config: DirectorConfig) -> float:
        """Of the two totals."""
        unknown = sum(left[name] * right.get(name, 0.0) for name in left if name not in self.means)
        rows, columns = (
            [(i, features[name]) for i, name in enumerate(self.means) if name in features]
            for features in (left, right)
        )
        return unknown * config.effect_sd**2 + sum(
            x * y * self.covariance[i][j] for i, x in rows for j, y in columns
        )

    def shrunk(self, config: DirectorConfig) -> Effects:
        """Each condition's mean times the chance that it matters at all, which is even at first.

        Otherwise the noise in a useless condition's estimate would move every level. A condition is
        judged as if the others did nothing, so that two that go together do not excuse each other.
        A party's features stay whole, since the members' skills would take up what was left out.
        """
        if not self.means:
            return self
        means, precision = np.array(list(self.means.values())), np.linalg.inv(self.covariance)
        evidence = precision.dot(means) ** 2 / precision.diagonal()
        odds_against = config.effect_sd * np.sqrt(precision.diagonal()) * np.exp(-0.5 * evidence)
        odds_against *= [not name.startswith(PARTY) for name in self.means]
        shrunk = (means / (1.0 + odds_against)).tolist()
        return self._replace(means=dict(zip(self.means, shrunk, strict=True)))

    def taught(self, lessons: Sequence[Lesson], config: DirectorConfig) -> Effects:
        taught = [(lesson, lesson.effects) for lesson in lessons if lesson.effects]
        if not taught:
            return self
        names = [*self.means, *(name for _, each in taught for name in each.gradient)]
        names = list(dict.fromkeys(names))
        means, covariance = self._over(names, config)
        for lesson, (by_name, basis) in taught:
            gradient = np.array([by_name.get(name, 0.0) for name in names])
            kalman.step(means, covariance, gradient, basis, lesson)
        return _from_arrays(names, means, covariance)

    def loosened(self, known: Effects, kept: float, config: DirectorConfig) -> Effects:
        """Keeps that share of its certainty beyond what is known, so that a patch is followed."""
        if not (names := list(self.means)):
            return self
        (means, own), (_, other) = self._over(names, config), known._over(names, config)
        return _from_arrays(names, means, other + kept * (own - other))

    def near(self, known: Effects, config: DirectorConfig) -> Effects:
        """Each mean is brought within the doubt that is left in what is known."""
        if not self.means:
            return known
        names = list(self.means | known.means)
        means, covariance = self._over(names, config)
        centres, doubt = known._over(names, config)
        reach = config.anonymous_sds * np.sqrt(doubt.diagonal())
        return _from_arrays(names, means.clip(centres - reach, centres + reach), covariance)

    def _over(self, names: Sequence[str], config: DirectorConfig) -> tuple[Floats, Floats]:
        """The means and covariance of these features, in this order."""
        places = {name: i for i, name in enumerate(self.means)}
        known = [i for i, name in enumerate(names) if name in places]
        covariance = np.eye(len(names)) * config.effect_sd**2
        if own := [places[names[i]] for i in known]:
            covariance[np.ix_(known, known)] = np.array(self.covariance)[np.ix_(own, own)]
        return np.array([self.means.get(name, 0.0) for name in names]), covariance


NO_EFFECTS = Effects()


def _from_arrays(names: Sequence[str], means: Floats, covariance: Floats) -> Effects:
    return Effects(dict(zip(names, means.tolist(), strict=True)), covariance.tolist())
