"""The handlers of the AccessService."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from evenmatch.v1 import access_pb2 as pb
from evenmatch_service import ids
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.limits import check_id
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_service.server.handlers.messages import optional
from evenmatch_service.server.handlers.sync import SyncHandlers

SIGN_IN_LIFETIME_S = 3600.0
"""Short, since it is renewed by itself, and a deleted player's token works until it ends."""
_PLAYER_LIFETIME_S = 86400.0
_LONGEST_LIFETIME_S = 3660 * 86400.0
_ROLES = {pb.ROLE_GAME: Role.GAME, pb.ROLE_PLAYER: Role.PLAYER, pb.ROLE_READER: Role.READER}


@dataclass
class AccessHandlers:
    service = pb.DESCRIPTOR.services_by_name["AccessService"]

    engine: Engine
    keyring: Keyring
    sync: SyncHandlers

    async def create_token(
        self, request: pb.CreateTokenRequest, grant: Grant
    ) -> pb.CreateTokenResponse:
        if self.keyring.is_open:
            message = "the service has no key, so it needs no token; set EVENMATCH_ADMIN_KEY first"
            raise RefusalError(Reason.NO_ADMIN_KEY, message)
        role, lifetime_s = _role(request, grant), _lifetime_s(request)
        if request.game or role is not Role.READER:
            await self.engine.catalogue.settings(request.game)
        now = self.engine.clock()
        if role is Role.PLAYER:
            lifetime_s = lifetime_s or _PLAYER_LIFETIME_S
            if grant.expires_at is not None:  # No token outlives the one that minted it.
                lifetime_s = min(lifetime_s, grant.expires_at - now)
        expires_at = None if lifetime_s is None else now + lifetime_s
        # Under the minter's key, or a leak could buy tokens that outlast the rotation.
        minted = Grant(role, request.game, request.player, expires_at, by_old_key=grant.by_old_key)
        return pb.CreateTokenResponse(token=self.keyring.mint(minted), lifetime_s=lifetime_s)

    async def sign_in(self, request: pb.SignInRequest, grant: Grant) -> pb.SignInResponse:
        if grant.key.startswith(ids.PLAYER_KEY_PREFIX):
            player_key = grant.key
            await self.engine.anonymous_players.recognise(
                request.game, player_key, is_trusted=grant.role is Role.ADMIN
            )
        else:
            if grant.role is not Role.ADMIN:
                await self.engine.anonymous_players.check_public_key(request.game, grant.key)
            player_key = await self.engine.anonymous_players.admit(request.game)
        player, expires_at = ids.anonymous_id(player_key), self.engine.clock() + SIGN_IN_LIFETIME_S
        token = self.keyring.mint(own := Grant(Role.PLAYER, request.game, player, expires_at))
        response = pb.SignInResponse(
            player=player, player_key=player_key, token=token, lifetime_s=SIGN_IN_LIFETIME_S
        )
        if request.HasField("sync"):
            request.sync.game, request.sync.player = request.game, player
            with suppress(RefusalError):  # A new player's key must reach them all the same.
                self.sync.admission.surcharge(own, 1, paid=0)
                response.sync.CopyFrom(await self.sync.sync(request.sync, own))
        return response

    async def create_public_key(
        self, request: pb.CreatePublicKeyRequest, grant: Grant
    ) -> pb.CreatePublicKeyResponse:
        public_key = await self.engine.anonymous_players.create_public_key(request.game)
        return pb.CreatePublicKeyResponse(public_key=public_key)

    async def list_public_keys(
        self, request: pb.ListPublicKeysRequest, grant: Grant
    ) -> pb.ListPublicKeysResponse:
        return pb.ListPublicKeysResponse(
            public_keys=(await self.engine.catalogue.settings(request.game)).public_keys,
            anonymous_player_count=await self.engine.anonymous_players.count(request.game),
        )

    async def delete_public_key(
        self, request: pb.DeletePublicKeyRequest, grant: Grant
    ) -> pb.DeletePublicKeyResponse:
        await self.engine.anonymous_players.delete_public_key(request.game, request.public_key)
        return pb.DeletePublicKeyResponse()


def _role(request: pb.CreateTokenRequest, grant: Grant) -> Role:
    if (role := _ROLES.get(request.role)) is None:
        message = f"role must be one of {', '.join(map(pb.Role.Name, _ROLES))}"
        raise RefusalError(Reason.FIELD_INVALID, message)
    if grant.role is not Role.ADMIN and role is not Role.PLAYER:
        raise RefusalError(Reason.NOT_ALLOWED, "a game token can mint only player tokens")
    check_id("player", request.player, required=role is Role.PLAYER)
    if request.player and role is not Role.PLAYER:
        message = f"player is for ROLE_PLAYER only: a {role} token is not held to one player"
        raise RefusalError(Reason.FIELD_INVALID, message)
    return role


def _lifetime_s(request: pb.CreateTokenRequest) -> float | None:
    lifetime_s = optional(request, "lifetime_s")
    if lifetime_s is not None and not 0 < lifetime_s <= _LONGEST_LIFETIME_S:
        message = f"lifetime_s must be above 0 and at most ten years, got {lifetime_s}"
        raise RefusalError(Reason.FIELD_INVALID, message)
    return lifetime_s
