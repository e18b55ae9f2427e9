"""The messages that show what an edit would do: sample agents, and simulated players."""

from __future__ import annotations

import numpy as np

from evenmatch.v1 import admin_pb2
from evenmatch.v1 import preview_pb2 as pb
from evenmatch_service.director.preview import Fared
from evenmatch_service.engine.admin.previewing import ArmPreview, Preview
from evenmatch_service.game.definition import Game
from evenmatch_service.game.expression import express
from evenmatch_service.server.handlers.messages import agent_message, capped, named_values

_SAMPLE_COUNT = 4
_MOST_CHANGES = 20


def sample_messages(game: Game, seed: int) -> list[admin_pb2.Sample]:
    direction, rng = game.director, np.random.default_rng(abs(seed))
    genomes = {n: s.layout.random_genomes(_SAMPLE_COUNT, rng) for n, s in game.species.items()}
    samples = []
    for level in sorted({0.0, direction.default_level, 1.0}) if direction else (None,):
        sample = admin_pb2.Sample(level=level)
        if direction and level is not None:
            sample.knobs.extend(named_values(direction.knob_values(level, level)))
        for name, species in game.species.items():
            agents = express(species, genomes[name], level=level, species_name=name)
            sample.species.add(name=name, agents=map(agent_message, agents))
        samples.append(sample)
    return samples


def preview_message(preview: Preview) -> pb.Preview:
    changes = preview.unsimulated
    return pb.Preview(
        learned_encounter_count=capped(preview.lesson_count),
        arms=map(_arm, preview.arms),
        unsimulated_changes=[pb.Change(**each._asdict()) for each in changes[:_MOST_CHANGES]],
        unsimulated_change_count=len(changes),
    )


def _arm(arm: ArmPreview) -> pb.ArmPreview:
    return pb.ArmPreview(
        arm=arm.arm,
        before=map(_players, arm.before),
        after=map(_players, arm.after),
        traits=[pb.TraitChange(**each._asdict()) for each in arm.traits[:_MOST_CHANGES]],
    )


def _players(fared: Fared) -> pb.SimulatedPlayers:
    return pb.SimulatedPlayers(
        early_win_rate=fared.early_win_rate,
        win_rate=fared.win_rate,
        opponent_level=fared.opponent_level,
        ally_level=fared.ally_level,
        knobs=named_values(fared.knobs),
        too_hard=fared.too_hard,
        too_easy=fared.too_easy,
        remedy=fared.remedy,
    )
