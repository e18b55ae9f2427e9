"""Small conversions to and from protobuf that the handlers share."""

from collections.abc import Mapping

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch_service.director.encounter import Result
from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.game.expression import Agent
from evenmatch_service.game.ladders import Ladder

FATES: dict[int, Fate] = {fate: fate for fate in Fate}
RESULTS: dict[int, Result] = {result: result for result in Result}
_MAX_INT32 = 2**31 - 1


def optional(request: Message, field: str) -> float | None:
    return getattr(request, field) if request.HasField(field) else None


def capped(count: int) -> int:
    return min(count, _MAX_INT32)


def timestamp(unix_time: int) -> Timestamp | None:
    """0 stands for a time that is not known."""
    return Timestamp(seconds=unix_time) if unix_time else None


def agent_message(agent: Agent, message: pb.Agent | None = None) -> pb.Agent:
    """Fills in the message, if given one: building it in place spares protobuf a copy."""
    message = pb.Agent() if message is None else message
    message.id, message.family, message.species = agent.id, agent.family, agent.species
    add_trait = message.traits.add
    for name, value in agent.traits.items():
        add_trait(name=name, value=value)
    for name, choice in agent.choices.items():
        message.choices.add(name=name, choice=choice)
    return message


def outcomes_of(request: pb.ReportRequest) -> list[Outcome]:
    return [
        Outcome(o.agent_id, FATES.get(o.fate), [(s.name, s.value) for s in o.stats], o.sequence)
        for o in request.outcomes
    ]


def brain_message(ladder: Ladder, index: int) -> pb.Brain:
    rung = ladder.rungs[index]
    return pb.Brain(
        sensor_count=ladder.sensor_count,
        motor_count=ladder.motor_count,
        skip_chance=rung.skip_chance,
        gates=(pb.Gate(inputs=g.inputs, outputs=g.outputs, weights=g.weights) for g in rung.gates),
    )


def named_values(values: Mapping[str, float]) -> list[pb.NamedValue]:
    return [pb.NamedValue(name=name, value=value) for name, value in values.items()]
