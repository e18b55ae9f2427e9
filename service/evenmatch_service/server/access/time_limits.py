"""How long a caller can hold each thing, on both ports."""

from typing import NamedTuple


class TimeLimits(NamedTuple):
    handshake_s: float = 10
    idle_s: float = 75
    player_idle_s: float = 300
    """Over HTTP, after a call with a player's token: it spares the next encounter a handshake."""
    answer_s: float = 30
    """For the caller to read an answer."""
    stream_s: float = 600
    """For a health watch or a reflection stream."""
