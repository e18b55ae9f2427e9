"""A game file as the messages that a device applies."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from hashlib import blake2b

from evenmatch.v1 import difficulty_pb2
from evenmatch.v1 import sync_pb2 as pb
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.evolution.waves.mix import prices_of
from evenmatch_service.evolution.waves.shares import stretched
from evenmatch_service.evolution.waves.spending import in_steps
from evenmatch_service.game.contents import ContentKnob
from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.direction import Direction, Knob
from evenmatch_service.game.fallback import default_genomes
from evenmatch_service.game.genes import Genomes, Layout
from evenmatch_service.game.ladders import Ladder
from evenmatch_service.game.traits import Trait
from evenmatch_service.server.handlers.messages import brain_message

GENE_DECIMALS = 4


def rules_message(game: Game, adapts: bool, arm: str = "") -> pb.Rules:
    director = _director(game.director) if game.director else None
    rules = pb.Rules(adapts=adapts, director=director, arm=arm)
    species = {name: _species(rules, name, each) for name, each in game.species.items()}
    if prices := prices_of(game):
        step, counts = in_steps([price.cost for price in prices.values()])
        shares = stretched([price.max_share for price in prices.values()])
        rules.price_step = step
        for name, count, share in zip(prices, counts, shares, strict=True):
            species[name].price, species[name].max_share = count, share
    rules.version = blake2b(rules.SerializeToString(deterministic=True), digest_size=8).hexdigest()
    return rules


def genome_messages(
    layout: Layout, genomes: Genomes, add: Callable[..., pb.Genome]
) -> list[pb.Genome]:
    """`add` makes each message, as a repeated field's does."""
    count = layout.choice_columns.start
    names, messages = layout.columns[:count], []
    for row in genomes.astype(float).round(GENE_DECIMALS).tolist():
        genome = add(genes=dict(zip(names, row, strict=False)))
        for (name, options), index in zip(layout.choices, row[count:], strict=True):
            genome.choices[name] = options[int(index)]
        messages.append(genome)
    return messages


def centre_of(layout: Layout, genomes: Genomes) -> Mapping[str, float]:
    return {
        f"{trait}={option}" if option else trait: round(total / len(genomes), GENE_DECIMALS)
        for (trait, option), total in layout.totals(genomes).items()
    }


def content_message(game: Game, content: str) -> pb.ContentPlan:
    """What the game file says of it."""
    assert game.director
    if (plan := game.contents.get(content)) is None:
        return pb.ContentPlan()
    knobs = (
        _content_knob(name, knob, game.director.knobs.get(name))
        for name, knob in plan.knobs.items()
    )
    target, usual = plan.target_win_rate, game.director.help_after
    own = game.director.help_after_at(target) if target else usual
    return pb.ContentPlan(
        target_win_rate=target, knobs=knobs, help_after=None if own == usual else own
    )


def rung_message(axis: str, ladder: Ladder, index: int) -> pb.LadderRung:
    level = ladder.levels[index]
    rung = difficulty_pb2.Rung(**vars(ladder.place(level)))
    return pb.LadderRung(axis=axis, level=level, rung=rung, brain=brain_message(ladder, index))


def _species(rules: pb.Rules, name: str, species: Species) -> pb.SpeciesRules:
    groups = {trait: n for n, group in enumerate(species.trade_offs, 1) for trait in group}
    authored = default_genomes(species)
    message = rules.species.add(
        name=name,
        follows=species.follows,
        traits=[_trait(key, trait, groups.get(key, 0)) for key, trait in species.traits.items()],
        fitness=species.fitness,
        centre=centre_of(species.layout, authored),
    )
    genome_messages(species.layout, authored, message.authored.add)
    return message


def _trait(name: str, trait: Trait, trade_off: int) -> pb.TraitRules:
    if trait.choices:
        return pb.TraitRules(name=name, choices=trait.choices)
    return pb.TraitRules(
        name=name,
        range=trait.range,
        integer=trait.integer or None,
        bounds=trait.unscaled_bounds,
        scale=trait.scale,
        scaled_bounds=trait.scaled_bounds,
        trade_off=trade_off,
    )


def _knob(name: str, ends: list[float], integer: bool, follows: str) -> pb.TraitRules:
    knob = pb.TraitRules(name=name, range=ends, integer=integer or None)
    if integer and any(end % 1 for end in ends):
        knob.bounds.extend((math.ceil(min(ends)), math.floor(max(ends))))
    if follows == "ally":
        knob.follows = follows
    return knob


def _content_knob(name: str, own: ContentKnob, usual: Knob | None) -> pb.TraitRules:
    """A level sheet has thousands, so what goes without saying is left out."""
    integer, follows = own.kind(usual)
    knob = _knob(name, own.range, integer, follows)
    if integer == bool(usual and usual.integer):
        knob.ClearField("integer")
    else:
        knob.integer = integer
    return knob


def _director(direction: Direction) -> pb.DirectorRules:
    return pb.DirectorRules(
        targets=direction.pacing or [direction.target_win_rate],
        equalises=direction.content == "equalise",
        help_after=int(direction.help_after),
        make_up_logits=DEFAULT_CONFIG.make_up_logits if direction.makes_up else None,
        quits=direction.quits,
        assisted_wins=direction.assisted_wins,
        min_opponent_level=direction.min_opponent_level,
        max_opponent_level=direction.max_opponent_level,
        max_step=direction.max_step or 1.0,
        default_level=direction.default_level,
        ally=direction.ally,
        opponent_level=direction.opponent_level,
        ally_level=direction.ally_level,
        knobs=[_knob(name, k.range, k.integer, k.follows) for name, k in direction.knobs.items()],
        conditions=[
            pb.ConditionRules(name=name, range=condition.range, compensate=condition.compensate)
            for name, condition in direction.conditions.items()
        ],
        brain_ids=[each for ladder in direction.ladders.values() for each in ladder.brain_ids],
    )
