"""A ticket is a player's consent that one other player may, for a while, play with them.

It stands in for the player's id as a teammate, and as a population. It is signed with the secret
in the player's record, so none is stored, and deleting or resetting the player ends them all.
"""

from __future__ import annotations

import re
from hashlib import blake2b
from hmac import compare_digest
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.player import Player
from evenmatch_service.errors import Reason, RefusalError

USUAL_LIFETIME_S = 3600
LONGEST_LIFETIME_S = 86_400
_FORM = re.compile(r"em_ticket_([0-9]{1,12})_([0-9a-f]{16})_([0-9a-f]{32})_(.+)", re.DOTALL)


class Ticket(NamedTuple):
    expires_at: int
    holder: str
    """A digest of the id of the player who may use it."""
    signature: str
    player: str

    @classmethod
    def issue(cls, secret: bytes, player: str, holder: str, expires_at: int) -> Ticket:
        unsigned = cls(expires_at, _digest(holder), "", player)
        return unsigned._replace(signature=unsigned._sign(secret))

    @classmethod
    def read(cls, text: str) -> Ticket | None:
        """None for a plain id."""
        match = _FORM.fullmatch(text)
        return cls(int(match[1]), match[2], match[3], match[4]) if match else None

    @property
    def text(self) -> str:
        return f"em_ticket_{self.expires_at}_{self.holder}_{self.signature}_{self.player}"

    def check(self, field: str, issuer: Player | None, holder: str | None, now: float) -> None:
        """A server is no player, and has no holder to show. No message repeats the ticket."""
        if not (issuer and compare_digest(self.signature, self._sign(issuer.secret))):
            problem = "is not a ticket of this game, or its player has been deleted or reset"
        elif holder is not None and self.holder != _digest(holder):
            problem = "is a ticket that was made for another holder"
        elif self.expires_at <= now:
            problem = "is a ticket that has expired"
        else:
            return
        message = f"{field} {problem}; have the teammate's device call CreateTicket"
        raise RefusalError(Reason.TICKET_INVALID, message)

    def _sign(self, secret: bytes) -> str:
        body = f"{self.expires_at}_{self.holder}".encode()
        return blake2b(body, key=secret, digest_size=16, person=b"ticket").hexdigest()


def _digest(holder: str) -> str:
    return f"{ids.digest(holder):016x}"
