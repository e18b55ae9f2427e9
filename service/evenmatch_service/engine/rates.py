"""Rate limits, by the generic cell rate algorithm: a limit's whole state is one time."""

from typing import NamedTuple

from evenmatch_service.errors import Reason, RefusalError

_CLOCK_JITTER_S = 1.0
"""How far replicas may differ in their reading of the store's clock."""


class Rate(NamedTuple):
    per_s: float
    burst_s: float
    """How many seconds' worth may be spent at once."""

    def wait_s(self, paid_until: float, now: float) -> float:
        """How long it is until one more may be spent. 0 if it may be now."""
        wait_s = paid_until + 1 / self.per_s - max(self.burst_s, 1 / self.per_s) - now
        return wait_s if wait_s > 1e-6 else 0.0

    def check(self, paid_until: float, now: float, what: str) -> None:
        if wait_s := self.wait_s(paid_until, now):
            message = f"{what} are limited to {self.per_s:g} a second; try again shortly"
            raise RefusalError(Reason.RATE_LIMITED, message, wait_s)

    def charge(self, paid_until: float, now: float, cost: float = 1.0) -> float:
        """The new `paid_until`."""
        return max(paid_until, now) + cost / self.per_s

    def stored(self, paid_until: float, now: float) -> float:
        """Forgives a debt that is larger than spending could have made it: a clock was wrong."""
        return (
            now if self.wait_s(paid_until, now) > 1 / self.per_s + _CLOCK_JITTER_S else paid_until
        )
