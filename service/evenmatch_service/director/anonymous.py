"""Keeps what anonymous players teach near to what is known without them.

Anyone can make any number of anonymous players, so a bound on each one's say bounds nothing. They
teach records of their own, which stay within the doubt that is left without them. Those records
never become certain, so honest players soon undo what a crowd of liars has done.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.content import Rating
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.maths import clip
from evenmatch_service.director.model import Model
from evenmatch_service.director.parameters import PRACTICE_GAIN


def bound_knowledge(taught: Knowledge, known: Knowledge, config: DirectorConfig) -> Knowledge:
    parameters = []
    for i, (value, centre) in enumerate(zip(taught.parameters, known.parameters, strict=True)):
        sds = config.anonymous_practice_sds if i == PRACTICE_GAIN else config.anonymous_sds
        reach = sds * math.sqrt(known.covariance[i, i])
        parameters.append(clip(value, centre - reach, centre + reach))
    return replace(
        taught, parameters=parameters, effects=taught.effects.near(known.effects, config)
    )


def fold(
    taught: Knowledge, lessons: Sequence[Lesson], known: Knowledge, config: DirectorConfig
) -> None:
    """The cheapest lie is to win, or to lose, every time. Such players teach the game nothing."""
    heard = [
        lesson._replace(weight=0.0, margin=None) if lesson.is_one_sided else lesson
        for lesson in lessons
    ]
    taught.fold(heard, forgetful(config))
    # Stored within bounds too, or honest players would first have to undo all that went beyond.
    bounded = bound_knowledge(taught, known, config)
    taught.parameters = bounded.parameters
    kept = math.exp(-config.anonymous_forgetting * sum(lesson.weight for lesson in heard))
    taught.covariance = kept * taught.covariance + (1.0 - kept) * known.covariance
    taught.effects = bounded.effects.loosened(known.effects, kept, config)


def bound_rating(taught: Rating, known: Rating, model: Model, neighbourhood: float) -> Rating:
    """The evidence of both. A campaign can climb, since the bound follows the neighbourhood."""
    if not taught.precision:
        return known
    config = model.config
    # Surprises that persist widen the doubt about a content, and so the bound with it.
    known = known._replace(departure=max(known.departure, taught.departure))
    precision = taught.precision + known.precision
    both = Rating(
        (taught.estimate * taught.precision + known.estimate * known.precision) / precision,
        precision,
        taught.sure_win + known.sure_win,
        taught.sure_loss + known.sure_loss,
        known.departure,
        taught.features,
    )
    farthest = config.anonymous_campaign_logits
    neighbourhood = clip(neighbourhood, -farthest, farthest)
    expected, variance = known.difficulty(neighbourhood, model.content_sd)
    reach = config.anonymous_sds * math.sqrt(variance)
    wanted, variance = both.difficulty(neighbourhood, model.content_sd)
    excess = wanted - clip(wanted, expected - reach, expected + reach)
    return both._replace(estimate=both.estimate - excess / (precision * variance))


@cache
def forgetful(config: DirectorConfig) -> DirectorConfig:
    """Their records hold few players' worth of play, so each player has a large share of them."""
    return replace(
        config,
        mix_players=config.anonymous_mix_players,
        margin_sample_size=config.anonymous_margin_sample_size,
    )
