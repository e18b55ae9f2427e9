"""Small conversions to and from protobuf that the handlers share."""

from collections.abc import Mapping

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch_service.game.expression import Agent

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


def named_values(values: Mapping[str, float]) -> list[pb.NamedValue]:
    return [pb.NamedValue(name=name, value=value) for name, value in values.items()]
