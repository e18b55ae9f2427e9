"""The use cases of a game with no back end: public keys, and anonymous players."""

from __future__ import annotations

import asyncio
import secrets
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.engine.games.catalogue import Catalogue
from evenmatch_service.engine.limits import check_id
from evenmatch_service.engine.rates import Rate
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show
from evenmatch_service.ids import Issuer
from evenmatch_service.records.games import Identity, Settings, SignIns
from evenmatch_service.records.registry import IDENTITY, SIGN_INS, TOMBSTONE
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Clock, Record, Records

MAX_PUBLIC_KEYS = 32
SIGN_IN_BURST_S = 10.0
_STAMP_INTERVAL_S = 3600


class SignInLimits(NamedTuple):
    """For each game, over all replicas."""

    per_s: float = 10.0
    max_players: int = 100_000


class AnonymousPlayers:
    def __init__(
        self, records: Records, catalogue: Catalogue, limits: SignInLimits, clock: Clock
    ) -> None:
        self._records = records
        self._catalogue = catalogue
        self._limits = limits
        self._clock = clock

    async def check_public_key(self, game: str, public_key: str) -> None:
        try:
            if public_key in (await self._catalogue.settings(game)).public_keys:
                return
        except RefusalError as refusal:
            # A stranger is not told which games there are.
            if refusal.reason is not Reason.GAME_NOT_FOUND:
                raise
        message = f"the public key is not one of game {show(game)}; check both, and the address"
        raise RefusalError(Reason.KEY_INVALID, message)

    async def admit(self, game: str, player_key: str = "") -> str:
        """Makes a new player, and returns their key, which is new unless it is given."""
        settings = await self._catalogue.settings(game)
        now, rate = self._clock(), Rate(self._limits.per_s, SIGN_IN_BURST_S)
        if not any(settings.store_ids):
            await self._catalogue.change(game, lambda it: it.give_store_id(int(now)))
            settings = await self._catalogue.settings(game)

        def take_place(record: Record[SignIns]) -> None:
            taken = record.state or SignIns()
            if taken.player_count >= self._limits.max_players:
                message = (
                    f"game {show(game)} has its limit of {self._limits.max_players:,} anonymous "
                    "players; the operator can raise --max-anonymous-players"
                )
                raise RefusalError(Reason.TOO_MANY_PLAYERS, message, 600)
            paid_until = rate.stored(taken.paid_until, now)
            rate.check(paid_until, now, "new anonymous players")
            record.save(SignIns(taken.player_count + 1, rate.charge(paid_until, now)))

        await self._records.decide(SIGN_INS.key(game), SIGN_INS, take_place)
        store_id = next(filter(None, settings.store_ids))
        player_key = player_key or ids.player_key(game, store_id, secrets.token_hex(20))
        key = IDENTITY.key(game, ids.anonymous_id(player_key))
        await self._records.decide(key, IDENTITY, lambda record: record.save(Identity(int(now))))
        return player_key

    async def recognise(self, game: str, player_key: str, *, is_trusted: bool = False) -> None:
        """A player whom the store has lost comes back under the same id, which a restore fills.

        That takes a key that this store signed, or a trusted caller, who could make any player.
        """
        check_id("game", game)
        now, key = int(self._clock()), IDENTITY.key(game, ids.anonymous_id(player_key))

        def is_known(record: Record[Identity]) -> bool:
            if record.state and abs(now - record.state.active_at) >= _STAMP_INTERVAL_S:
                record.save(Identity(now))
            return record.state is not None

        if await self._records.decide(key, IDENTITY, is_known):
            return
        settings, tombstone = await asyncio.gather(
            self._catalogue.settings_if_any(game),
            self._records.peek(tombstone_key(key), TOMBSTONE, lambda state: state),
        )
        issuer = ids.issuer_of(game, player_key, settings.store_ids if settings else ())
        if tombstone or _is_gone_for_good(issuer, settings):
            # A device erases its key on this answer, so it is given only when that is safe.
            message = (
                f"game {show(game)} has no player with this key, or has deleted them; "
                "sign in with the public key"
            )
            raise RefusalError(Reason.PLAYER_KEY_UNKNOWN, message)
        if not (is_trusted or issuer is Issuer.THIS_STORE):
            message = (
                f"this player of game {show(game)} is from data that the store has lost, or from "
                "another service; keep the key, and try again later"
            )
            raise RefusalError(Reason.STORE_LOST_DATA, message)
        await self.admit(game, player_key)

    async def count(self, game: str) -> int:
        taken = await self._records.peek(SIGN_INS.key(game), SIGN_INS, lambda state: state)
        return taken.player_count if taken else 0

    async def create_public_key(self, game: str) -> str:
        public_key = ids.PUBLIC_KEY_PREFIX + secrets.token_hex(16)

        def add(settings: Settings) -> None:
            if len(settings.public_keys) >= MAX_PUBLIC_KEYS:
                message = f"a game has {MAX_PUBLIC_KEYS} public keys at most; delete one first"
                raise RefusalError(Reason.LIMIT_EXCEEDED, message)
            settings.public_keys.append(public_key)

        await self._catalogue.change(game, add)
        return public_key

    async def delete_public_key(self, game: str, public_key: str) -> None:
        def remove(settings: Settings) -> None:
            if public_key not in settings.public_keys:
                message = f"public_key is not one of game {show(game)}"
                raise RefusalError(Reason.RECORD_NOT_FOUND, message)
            settings.public_keys.remove(public_key)

        await self._catalogue.change(game, remove)


def _is_gone_for_good(issuer: Issuer, settings: Settings | None) -> bool:
    """Of a player who is missing, with no tombstone."""
    if issuer is Issuer.NOBODY:
        return True
    if issuer is Issuer.THIS_STORE or not (settings and settings.is_whole):
        return False
    return settings.is_loss_accepted or (issuer is Issuer.FORMAT_2 and "" in settings.store_ids)


def tombstone_key(owned: Key) -> Key:
    """Of the record's owner, whom it does not name."""
    return TOMBSTONE.key(owned.game, name=f"{ids.digest(owned.owner):016x}")


def free_places(records: Records, game: str, count: int) -> None:
    """Gives back the places of anonymous players who were deleted. No deletion waits for it."""

    def decide(record: Record[SignIns]) -> None:
        if taken := record.state:
            record.save(SignIns(max(taken.player_count - count, 0), taken.paid_until))

    if count:
        records.decide_later(SIGN_INS.key(game), SIGN_INS, decide)
