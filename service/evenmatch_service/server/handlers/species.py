"""The InsightService's messages about species, populations and agents."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from evenmatch.v1 import difficulty_pb2
from evenmatch.v1 import insight_pb2 as pb
from evenmatch_service.evolution.inspection import Account, Shares
from evenmatch_service.evolution.waves.presence import Share
from evenmatch_service.game.definition import Species
from evenmatch_service.game.descriptions import Describer
from evenmatch_service.game.family_names import family_parts
from evenmatch_service.game.genes import Feature
from evenmatch_service.records.activity import Activity, Period, option_key
from evenmatch_service.server.handlers.messages import (
    agent_message,
    capped,
    named_values,
    timestamp,
)

_RECENT_AGENTS = 1000
_FEWEST_AGENTS = 200


def species_message(name: str, species: Species, activity: Activity) -> pb.SpeciesInsight:
    describer = Describer(species)
    comparable = {
        trait: [period for period in activity.periods if _is_comparable(period, species, trait)]
        for trait in species.traits
    }
    parts = [
        pb.FamilyPart(
            name=part,
            codes=[
                pb.FamilyCode(code=code, meaning=meaning, words=words)
                for (code, meaning), words in zip(codes, all_words, strict=True)
            ],
        )
        for (part, codes), all_words in zip(
            family_parts(species.layout, species.traits), describer.family_parts(), strict=True
        )
    ]
    return pb.SpeciesInsight(
        name=name,
        selection=species.selection,
        stats=species.fitness,
        traits=[
            _trait(species, Feature(trait, option), comparable[trait])
            for trait, definition in species.traits.items()
            for option in definition.choices or [""]
        ],
        family_parts=parts,
        follows_ally=species.follows == "ally",
        description=_description(species, activity.periods, describer),
    )


def mix_messages(mix: Mapping[str, Share]) -> list[pb.SpeciesShare]:
    return [
        pb.SpeciesShare(species=name, agent_share=share.of_agents, budget_share=share.of_budget)
        for name, share in mix.items()
    ]


def family_period(period: Shares) -> pb.FamilyPeriod:
    return pb.FamilyPeriod(
        last_spawn=capped(period.last_spawn),
        spawn_count=period.spawn_count,
        shares=named_values({f: n / period.spawn_count for f, n in period.counts.items()}),
    )


def account_message(species: str, account: Account, describer: Describer) -> pb.AgentAccount:
    return pb.AgentAccount(
        species=species,
        agent=agent_message(account.agent._replace(species=species)),
        spawn_number=capped(account.serial + 1),
        fate=difficulty_pb2.Fate.ValueType(account.fate),
        level=account.level,
        odds=account.odds,
        fitness=account.fitness,
        words=describer.agents(account.positions),
        may_be_from_device=account.may_be_from_device,
    )


def _trait(species: Species, feature: Feature, periods: Sequence[Period]) -> pb.TraitInsight:
    return pb.TraitInsight(
        name=feature.trait,
        option=feature.option,
        range=species.traits[feature.trait].range,
        rivals=[rival for rival in _trade_off(species, feature.trait) if rival != feature.trait],
        scale=() if feature.option else species.traits[feature.trait].scale,
        even_position=species.layout.even_positions[feature],
        periods=[
            pb.TraitPeriod(
                end_time=timestamp(int(period.ended_at)),
                agent_count=capped(period.count),
                position=_total(period, feature) / period.count,
            )
            for period in periods
        ],
    )


def _description(
    species: Species, periods: Sequence[Period], describer: Describer
) -> pb.Description:
    recent, count = [], 0
    for period in reversed(periods):
        if count < _RECENT_AGENTS and all(
            _is_comparable(period, species, t) for t in species.traits
        ):
            recent.append(period)
            count += period.count
    if count < _FEWEST_AGENTS:
        return pb.Description()
    positions = {
        feature: sum(_total(period, feature) for period in recent) / count
        for feature in species.layout.features
    }
    return pb.Description(words=describer.agents(positions), agent_count=capped(count))


def _total(period: Period, feature: Feature) -> float:
    return period.totals[option_key(*feature) if feature.option else feature.trait]


def _trade_off(species: Species, trait: str) -> Sequence[str]:
    return next((group for group in species.trade_offs if trait in group), ())


def _is_comparable(period: Period, species: Species, trait: str) -> bool:
    """Whether the trait had today's range, options and rivals. If not, its position misleads."""
    if options := species.traits[trait].choices:
        prefix = option_key(trait, "")
        had = {key.removeprefix(prefix) for key in period.totals if key.startswith(prefix)}
        return had == set(options)
    if period.ranges and period.ranges.get(trait) != species.ranges[trait]:
        return False
    if not (group := _trade_off(species, trait)):
        return trait in period.totals
    budget = sum(period.totals.get(each, math.nan) for each in group)
    return math.isclose(budget, period.count, rel_tol=1e-3)
