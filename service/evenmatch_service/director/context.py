"""What teammates and conditions add to a player's own forecast. A lone player is a party of one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.effects import PARTY
from evenmatch_service.director.forecast import Forecast
from evenmatch_service.director.maths import dot
from evenmatch_service.director.model import Model
from evenmatch_service.director.skill import Usual
from evenmatch_service.game.direction import Condition

SIZE, SPREAD = f"{PARTY}size", f"{PARTY}spread"


class Member(NamedTuple):
    odds: Forecast
    usuals: Mapping[str, Usual]


class Context(NamedTuple):
    """One member's part in an encounter, which is all that their result needs of the rest."""

    shift: float
    """The party's lead less the member's own, in units of the level range."""
    variance: float
    """Of the party's lead, apart from what the member brings."""
    share: float
    """Of the party's strength that rests on this member."""
    features: dict[str, float]
    effect: float
    """The total of the features, as it was predicted."""
    party_size: int = 1
    roster: int = 0
    """Tells one set of members from another. It names none."""
    party_id: int = 0
    """The same in each member's copy of one encounter, and in no other."""
    is_host: bool = True

    def around(self, own: Forecast, model: Model) -> Forecast:
        """The party's forecast, given the member's own as it is now."""
        return own._replace(
            lead=own.lead + model.slope * self.shift,
            variance=self.variance + self.share**2 * own.variance,
            strength=own.strength + self.shift,
        )


class Party(NamedTuple):
    """The host comes first."""

    odds: Forecast
    members: Sequence[Member]
    shares: Sequence[float]
    features: dict[str, float]
    effect: float

    def context_of(self, place: int, model: Model, roster: int = 0, party_id: int = 0) -> Context:
        own, share = self.members[place].odds, self.shares[place]
        return Context(
            (self.odds.lead - own.lead) / model.slope,
            max(self.odds.variance - share**2 * own.variance, 0.0),
            share,
            {} if place else self.features,
            self.effect,
            len(self.members),
            roster,
            party_id,
            not place,
        )


def gather(
    members: Sequence[Member],
    values: Mapping[str, float],
    conditions: Mapping[str, Condition],
    model: Model,
) -> Party:
    """Adds up the members' Gaussians, and the effects of their number, spread and conditions."""
    forecasts, effects = [member.odds for member in members], model.effects
    features, shares = _party_features(forecasts, model)
    felt = felt_variance = 0.0
    for name, (apart, variance) in _departures(members, shares, values, conditions).items():
        features[name] = apart
        left = (1.0 - conditions[name].compensate) * effects.means.get(name, 0.0) * model.slope
        felt += left * apart
        felt_variance += left**2 * variance

    effect = effects.total(features)
    doubt = model.slope**2 * effects.covariance_of(features, features, model.config)
    squares, meeting = [share**2 for share in shares], forecasts[0].meeting
    # Every member meets the same content, so the doubt about it does not average out.
    shared = (1.0 - sum(squares)) * meeting.variance if meeting else 0.0
    count = len(members)
    odds = Forecast(
        sum(each.lead for each in forecasts) / count + model.slope * effect,
        dot(squares, [each.variance for each in forecasts]) + shared + doubt,
        sum(each.strength for each in forecasts) / count + effect,
        dot(squares, [each.strength_variance for each in forecasts]) + doubt,
        meeting,
        felt,
        felt_variance,
    )
    return Party(odds, members, shares, features, effect)


def size_features(count: int, config: DirectorConfig) -> dict[str, float]:
    return {
        SIZE: config.size_scale * math.log(count),
        f"{PARTY}of {count}": config.exact_size_scale,
    }


def _party_features(
    forecasts: Sequence[Forecast], model: Model
) -> tuple[dict[str, float], list[float]]:
    """Also each member's share: the derivative of the party's strength in theirs.

    Spread adds to strength in a game where the best member carries the rest, and takes from it
    where the weakest decides.
    """
    count, config = len(forecasts), model.config
    if count == 1:
        return {}, [1.0]
    mean = sum(each.strength for each in forecasts) / count
    doubt = sum(each.strength_variance for each in forecasts) / model.slope**2
    squares = sum((each.strength - mean) ** 2 for each in forecasts) + doubt * (1.0 - 1.0 / count)
    spread = math.sqrt(squares / count)
    features = size_features(count, config) | {SPREAD: config.spread_scale * spread}
    tilt = model.effects.total({SPREAD: config.spread_scale}) / spread
    shares = [max(1.0 + tilt * (each.strength - mean), config.least_share) for each in forecasts]
    total = sum(shares)
    return features, [share / total for share in shares]


def _departures(
    members: Sequence[Member],
    shares: Sequence[float],
    values: Mapping[str, float],
    conditions: Mapping[str, Condition],
) -> dict[str, list[float]]:
    """For each condition, how far it is from the members' usual, and its usual variance."""
    departures: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for name, value in values.items():
        now = conditions[name].share(value)
        for member, share in zip(members, shares, strict=True):
            if usual := member.usuals.get(name):
                departures[name][0] += share * (now - usual.mean)
                departures[name][1] += share * usual.variance
    return departures
