"""Decides whether a call is let in: who is calling, how fast, and whether there is room."""

from __future__ import annotations

import time
from collections import Counter, OrderedDict
from collections.abc import Hashable

from evenmatch_service.engine.limits import MAX_MESSAGE_BYTES
from evenmatch_service.engine.rates import Rate
from evenmatch_service.errors import TOO_MANY, Reason, RefusalError
from evenmatch_service.ids import PLAYER_KEY_PREFIX
from evenmatch_service.server.access.grants import Grant, Role, check_path
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_service.store.decisions import Clock

PLAYER_BURST_S = 5.0
MAX_COST_IN_FLIGHT = 8192
MAX_COST_OF_DEVICE = 256
"""In flight for one player, one key that has signed in, or one address with other keys."""
MAX_COST_UNCHECKED = 1024
"""In flight for all of those other keys. Beyond it, an address gets one call at a time."""
BYTES_PER_COST = 2048
AGENTS_PER_COST = 32
"""A call costs 1, and 1 more for each so many bytes that it sends or agents that it asks for."""
RESULTS_PER_COST = 4
"""In a Sync, where an encounter has a result for each who played it."""
_LARGEST_BODIES = {Role.STRANGER: 4 << 10, Role.PLAYER: 128 << 10}
_SHARES_OF_ROOM = {Role.STRANGER: 0.5, Role.PLAYER: 0.75}
"""As a replica fills up, sign-ins are shed first, then players' own calls, then the rest."""
_UNCHECKED = "unchecked"
_ADMINISTRATION = "/evenmatch.v1.AdminService/"
_REMEMBERED_CALLERS = 1 << 16
"""To be forgotten, a caller must have been quiet while this many others called."""


def overloaded() -> RefusalError:
    return RefusalError(Reason.OVERLOADED, TOO_MANY, 1.0)


class _Limiter:
    def __init__(self, rate: Rate, clock: Clock) -> None:
        self._rate = rate
        self._clock = clock
        self._paid_until: OrderedDict[int, float] = OrderedDict()

    def spend(self, caller: int, cost: int, paid: int = 0) -> None:
        """A caller who is not in debt may overdraw. `paid` is what this call has spent so far."""
        now, paid_until = self._clock(), self._paid_until.get(caller, 0.0)
        self._rate.check(paid_until - paid / self._rate.per_s, now, "a player's calls")
        self.charge(caller, cost)

    def charge(self, caller: int, cost: int) -> None:
        paid_until = self._paid_until.get(caller, 0.0)
        self._paid_until[caller] = self._rate.charge(paid_until, self._clock(), cost)
        self._paid_until.move_to_end(caller)
        if len(self._paid_until) > _REMEMBERED_CALLERS:
            self._paid_until.popitem(last=False)


class Admission:
    def __init__(self, keyring: Keyring, player_rate: float, clock: Clock = time.monotonic) -> None:
        self.keyring = keyring
        # Apart, so that made-up keys cannot push real players' debts out of the table.
        self._players = _Limiter(Rate(player_rate, PLAYER_BURST_S), clock)
        self._player_keys = _Limiter(Rate(player_rate, PLAYER_BURST_S), clock)
        self._cost_in_flight = 0
        self._costs: Counter[Hashable] = Counter()
        self._checked_keys: OrderedDict[int, None] = OrderedDict()

    def admit(self, authorization: str | None, path: str) -> Grant:
        """Needs only the headers, so that a refused call's body is never read."""
        grant = self.keyring.authenticate(authorization)
        check_path(grant, path)
        if grant.role is Role.PLAYER:
            self._players.spend(hash((grant.game, grant.player)), 1)
        elif grant.role is Role.STRANGER and grant.key.startswith(PLAYER_KEY_PREFIX):
            self._player_keys.spend(hash(grant.key), 1)
        return grant

    def largest_body(self, grant: Grant) -> int:
        return _LARGEST_BODIES.get(grant.role, MAX_MESSAGE_BYTES)

    def surcharge(self, grant: Grant, cost: int, paid: int) -> None:
        """Takes what a large call costs beyond what it has paid, or refuses it."""
        if cost and grant.role is Role.PLAYER:
            self._players.spend(hash((grant.game, grant.player)), cost, paid)

    def charge(self, grant: Grant, cost: int) -> None:
        """For work that is known only once a call is under way. The next call waits for it."""
        if cost and grant.role is Role.PLAYER:
            self._players.charge(hash((grant.game, grant.player)), cost)

    def check_room(self, grant: Grant, path: str) -> None:
        """An operator must be able to reach the off switch of a replica that is full."""
        if self._cost_in_flight >= MAX_COST_IN_FLIGHT * _SHARES_OF_ROOM.get(grant.role, 1.0):
            is_operator = grant.role is Role.ADMIN and path.startswith(_ADMINISTRATION)
            if not is_operator or self._cost_in_flight >= 1.5 * MAX_COST_IN_FLIGHT:
                raise overloaded()

    def remember_key(self, key: str) -> None:
        """It has signed in, so made-up keys no longer share its room. It is still checked."""
        self._checked_keys[hash(key)] = None
        self._checked_keys.move_to_end(hash(key))
        if len(self._checked_keys) > _REMEMBERED_CALLERS:
            self._checked_keys.popitem(last=False)

    def enter(self, grant: Grant, address: str, cost: int) -> tuple[Hashable, ...]:
        """Refuses a device that has its share in flight. Returns the accounts, for `leave`."""
        accounts: tuple[Hashable, ...] = ()
        if grant.role is Role.PLAYER:
            accounts = ((grant.game, grant.player),)
        elif grant.role is Role.STRANGER:
            is_checked = hash(grant.key) in self._checked_keys
            accounts = (grant.key,) if is_checked else (address, _UNCHECKED)
        if accounts and (held := self._costs[accounts[0]]):
            is_crowded = _UNCHECKED in accounts and self._costs[_UNCHECKED] >= MAX_COST_UNCHECKED
            if is_crowded or held >= MAX_COST_OF_DEVICE:
                raise overloaded()
        self._cost_in_flight += cost
        for account in accounts:
            self._costs[account] += cost
        return accounts

    def leave(self, accounts: tuple[Hashable, ...], cost: int) -> None:
        self._cost_in_flight -= cost
        for account in accounts:
            self._costs[account] -= cost
            if not self._costs[account]:
                del self._costs[account]
