"""The handlers of the ExperimentService."""

from __future__ import annotations

from dataclasses import dataclass

from evenmatch.v1 import experiment_pb2 as pb
from evenmatch_service.engine.engine import Engine
from evenmatch_service.experiment.readout import ArmReadout, Figure
from evenmatch_service.experiment.verdicts import Verdict
from evenmatch_service.game.experiment import Arm
from evenmatch_service.server.access.grants import Grant
from evenmatch_service.server.handlers.admin import game_summary
from evenmatch_service.server.handlers.messages import capped, timestamp


@dataclass
class ExperimentHandlers:
    service = pb.DESCRIPTOR.services_by_name["ExperimentService"]

    engine: Engine

    async def get_readout(
        self, request: pb.GetReadoutRequest, grant: Grant
    ) -> pb.GetReadoutResponse:
        return await read_out(self.engine, request.game, request.experiment)

    async def adopt_arm(self, request: pb.AdoptArmRequest, grant: Grant) -> pb.AdoptArmResponse:
        edited = await self.engine.experiments.adopt(request.game, request.experiment, request.arm)
        return pb.AdoptArmResponse(summary=game_summary(edited.game, edited.settings))


async def read_out(engine: Engine, game: str, experiment: str = "") -> pb.GetReadoutResponse:
    name, readout, conclusion = await engine.experiments.read(game, experiment)
    running = engine.games.game(game).experiment
    in_file = running.arms if running and running.name == name else {}
    return pb.GetReadoutResponse(
        experiment=name,
        start_time=timestamp(readout.started_at),
        end_time=None if readout.ended_at is None else timestamp(readout.ended_at),
        arms=[
            _arm(n, arm, conclusion.verdicts.get(n), in_file.get(n))
            for n, arm in readout.arms.items()
        ],
        winner=conclusion.winner,
        verdict=conclusion.words,
        warnings=conclusion.warnings,
        wrong_sizes=readout.has_wrong_sizes,
        experiments=engine.games.schedules(game),
    )


def _arm(name: str, arm: ArmReadout, verdict: Verdict | None, in_file: Arm | None) -> pb.Arm:
    message = pb.Arm(
        name=name,
        share=arm.share,
        player_count=capped(arm.player_count),
        mixed_encounter_count=capped(arm.mixed_count),
        overrides=in_file.overrides if in_file else None,
    )
    for metric, figure in arm.figures.items():
        getattr(message, metric.name.lower()).CopyFrom(_figure(figure))
    if verdict:
        message.verdict = pb.Verdict.Value(f"VERDICT_{verdict.outcome.name}")
        message.verdict_words = verdict.words
        message.missing_player_count = capped(verdict.missing_count)
    return message


def _figure(figure: Figure) -> pb.Figure:
    difference = pb.Difference(**figure.difference._asdict()) if figure.difference else None
    count = capped(figure.player_count)
    return pb.Figure(player_count=count, value=figure.value, difference=difference)
