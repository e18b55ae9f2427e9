"""What each kind of credential may do. A call that is not listed here takes the admin key."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import NamedTuple

from google.protobuf.message import Message

from evenmatch_service.engine.play.tickets import Ticket
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show


class Role(StrEnum):
    ADMIN = "admin"
    GAME = "game"
    PLAYER = "player"
    READER = "reader"
    STRANGER = "stranger"
    """Shows a public key or a player key, which only SignIn can check."""


@dataclass(frozen=True)
class Grant:
    role: Role
    game: str = ""
    """If set, the only game."""
    player: str = ""
    expires_at: float | None = None
    key: str = field(default="", repr=False)
    """A public key or player key, not yet checked."""
    by_old_key: bool = False


class Trust(IntEnum):
    STRANGER = 0
    PLAYER = 1
    """Anyone can get a player's token from a game that has a public key."""
    OPERATOR = 2
    """Has the admin key, or a token that only it can mint."""


class Holder(NamedTuple):
    """Whoever a connection, a body or a stream is counted against."""

    trust: Trust
    name: tuple[str, str]


def holder_of(grant: Grant | None, address: str, path: str = "") -> Holder:
    """Strangers behind a proxy share an address, so what they ask for tells them apart too."""
    if grant is None or grant.role is Role.STRANGER:
        return Holder(Trust.STRANGER, (address, path))
    if grant.role is Role.PLAYER:
        return Holder(Trust.PLAYER, (grant.game, grant.player))
    return Holder(Trust.OPERATOR, (grant.game, grant.role))


ADMIN = Grant(Role.ADMIN)
METRICS_PATH = "/metrics"
REFLECTION_PATH = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
REFLECTION_V1_PATH = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"

_PLAYING = (Role.GAME, Role.PLAYER)
_OPEN_TO: dict[str, tuple[Role, ...]] = {
    "/evenmatch.v1.SyncService/Sync": _PLAYING,
    "/evenmatch.v1.DifficultyService/Spawn": _PLAYING,
    "/evenmatch.v1.DifficultyService/SpawnWave": _PLAYING,
    "/evenmatch.v1.DifficultyService/Report": _PLAYING,
    "/evenmatch.v1.DifficultyService/BeginEncounter": _PLAYING,
    "/evenmatch.v1.DifficultyService/EndEncounter": _PLAYING,
    "/evenmatch.v1.DifficultyService/CreateTicket": _PLAYING,
    "/evenmatch.v1.DifficultyService/GetPopulation": (*_PLAYING, Role.READER),
    "/evenmatch.v1.DifficultyService/GetBrain": (*_PLAYING, Role.READER),
    "/evenmatch.v1.AccessService/CreateToken": (Role.GAME,),
    "/evenmatch.v1.AccessService/SignIn": (Role.STRANGER,),
    "/evenmatch.v1.AdminService/GetGame": (Role.READER,),
    "/evenmatch.v1.AdminService/ListGames": (Role.READER,),
    "/evenmatch.v1.AdminService/ListPopulations": (Role.READER,),
    "/evenmatch.v1.AdminService/ListPlayers": (Role.READER,),
    "/evenmatch.v1.AdminService/GetPlayer": (Role.READER,),
    "/evenmatch.v1.AdminService/ListContents": (Role.READER,),
    "/evenmatch.v1.AdminService/GetContent": (Role.READER,),
    "/evenmatch.v1.InsightService/GetGameInsight": (Role.READER,),
    "/evenmatch.v1.InsightService/GetCampaign": (Role.READER,),
    "/evenmatch.v1.InsightService/GetPlayerInsight": (Role.READER,),
    "/evenmatch.v1.InsightService/GetPopulationInsight": (Role.READER,),
    "/evenmatch.v1.InsightService/GetAgent": (Role.READER,),
    "/evenmatch.v1.InsightService/GetFallback": (Role.GAME, Role.READER),
    "/evenmatch.v1.ExperimentService/GetReadout": (Role.READER,),
    METRICS_PATH: (Role.READER,),
    REFLECTION_PATH: (*_PLAYING, Role.READER),
    REFLECTION_V1_PATH: (*_PLAYING, Role.READER),
}
_OF_NO_PLAYER = ("GetBrainRequest",)
"""Any other request must name the player, or a player token cannot send it."""


def check_path(grant: Grant, path: str) -> None:
    if grant.role is not Role.ADMIN and grant.role not in _OPEN_TO.get(path, ()):
        if grant.role is Role.STRANGER:
            message = "a public key or player key can only call SignIn, which gives a token"
        else:
            message = f"a {grant.role} token may not use {path}"
        raise RefusalError(Reason.NOT_ALLOWED, message)
    if path == METRICS_PATH and grant.game:
        raise RefusalError(Reason.NOT_ALLOWED, "the metrics take a reader token for every game")


def check_request(grant: Grant, request: Message) -> None:
    """A request without a game is ListGames, which keeps to the grant's game itself."""
    if grant.game and (game := getattr(request, "game", grant.game)) != grant.game:
        message = f"this token is for game {show(grant.game)}, but game is {show(game)}"
        raise RefusalError(Reason.NOT_ALLOWED, message)
    if grant.role is Role.PLAYER and request.DESCRIPTOR.name not in _OF_NO_PLAYER:
        field_name = "population" if hasattr(request, "population") else "player"
        owner = getattr(request, field_name, "")
        # The handler checks a ticket, against its player's record.
        if owner != grant.player and not (field_name == "population" and Ticket.read(owner)):
            message = (
                f"this token is for player {show(grant.player)}, but {field_name} is {show(owner)}"
            )
            raise RefusalError(Reason.NOT_ALLOWED, message)
