"""The step by which a result teaches a Gaussian belief over several numbers."""

import math

from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.parameters import Floats


def step(mean: Floats, covariance: Floats, gradient: Floats, basis: float, lesson: Lesson) -> None:
    """An extended Kalman filter's, in place. `basis` is the gradient times the predicting mean."""
    direction = covariance.dot(gradient)
    variance = float(direction.dot(gradient))
    gain = lesson.weight / (1.0 + lesson.weight * lesson.information * variance)
    # Whatever was learned since the lesson was worked out must not be learned twice.
    learned = float(gradient.dot(mean)) - basis
    mean += gain * (lesson.residual - lesson.information * learned) * direction
    direction *= math.sqrt(gain * lesson.information)
    covariance -= direction[:, None] * direction
