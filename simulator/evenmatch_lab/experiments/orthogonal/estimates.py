"""Means with their uncertainty, and the one test by which two of them differ."""

from __future__ import annotations

import math
from collections.abc import Iterable
from statistics import fmean, stdev
from typing import NamedTuple

Z_95 = 1.96


class Estimate(NamedTuple):
    mean: float
    radius: float
    """Half of the 95% confidence interval."""

    def exceeds(self, other: Estimate) -> bool:
        """By a two-sided test at 5%. The two must come from different games."""
        return self.mean - other.mean > math.hypot(self.radius, other.radius)


def estimate(samples: Iterable[float], critical: float = Z_95) -> Estimate:
    """Takes two or more independent samples. For only a few, pass Student's t as `critical`."""
    values = [float(sample) for sample in samples]
    return Estimate(fmean(values), critical * stdev(values) / math.sqrt(len(values)))
