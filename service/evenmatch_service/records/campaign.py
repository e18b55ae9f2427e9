"""The records of how a game's contents are played. They name no player.

Each content is a row in one of a fixed number of buckets, so that a few records show them all.
"""

from __future__ import annotations

from msgspec import Struct

from evenmatch_service.records.fields import Count, Time

BUCKET_COUNT = 512

StoredTally = tuple[Count, float]
"""How many were played, and the sum of their scores."""


class Row(Struct, omit_defaults=True, gc=False):
    name: str = ""
    """Empty while all that has come is news of a player who went on from it."""
    active_at: Time = 0
    reset_at: Time = 0
    groups: Count = 0
    """A bit for each of 16 random groups of anonymous players who came, and then of the rest."""

    tries: StoredTally = (0, 0.0)
    first_tries: StoredTally = (0, 0.0)
    first_targets: float = 0.0
    """The sum of the first tries' targets."""
    until_won: StoredTally = (0, 0.0)
    """The tries by players who had not won it yet, and how many of those ended the wait."""
    helped: Count = 0
    in_parties: Count = 0
    late: Count = 0
    """The tries that were played offline."""
    authored: StoredTally = (0, 0.0)
    """The tries in arms that play as authored, which none of the others count."""
    target: float = 0.0
    under_target: StoredTally = (0, 0.0)
    """The latest first try's target, and the recent first tries since it was another."""

    sure_loss: float = 0.0
    """Of its rating, as last met."""
    lately: tuple[float, float] = (0.0, 0.0)
    usually: tuple[float, float] = (0.0, 0.0)
    """Its difficulty in logits, over a few tries and over many: each a mean, and its weight."""
    changed_at: Time = 0
    got_harder: bool = False

    reached: Count = 0
    places: Count = 0
    """The sum, over those who reached it, of how many contents they had reached by then."""
    follows: tuple[Count, Count] = (0, 0)
    """The id of the content that most had reached just before, and its lead in the vote."""
    last_days: dict[int, int] = {}
    """The players who were last seen here, by the day. Day 0 stands for all of long ago.

    A count is negative while a player's going on is known, and their coming is not.
    """


class Bucket(Struct):
    rows: dict[int, Row] = {}
    """By the content's id."""
    batch_ids: list[int] = []
    """Of the latest news, so that what is sent again counts once."""


def bucket_name(content_id: int) -> str:
    return str((content_id >> 1) % BUCKET_COUNT)
