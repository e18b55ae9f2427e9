"""What one result teaches about the game and its content, as opposed to the player.

A lesson carries the estimates that it was worked out from, so it can be folded into newer ones.
"""

from typing import NamedTuple


class ContentLesson(NamedTuple):
    tag: int
    slot: int
    difficulty: float
    variance: float
    """Of the content, as the player was predicted to find it."""
    residual: float
    """The derivative of the result's log-probability in the difficulty."""
    information: float
    contested: float
    """The chance that the content can be both won and lost."""
    departure: float
    """Its difficulty, less that of the contents which the player had come from."""
    unfamiliarity: float
    """1 on the player's first try, and less with each further one."""
    features: dict[str, float]
    try_count: int = 0
    losses_in_a_row: int = 0
    """Both are the player's on this content, before this try."""


class EffectsLesson(NamedTuple):
    """The fields are as a `Lesson`'s, for the effects of the encounter's features."""

    gradient: dict[str, float]
    basis: float


class Lesson(NamedTuple):
    opponent_level: float
    score: float
    """1 for a win and 0 for a loss."""
    chance: float
    """Of a win, as predicted."""
    residual: float
    """The derivative of the result's log-probability in the predicted log-odds."""
    information: float
    gradient: list[float]
    """The derivative of the predicted log-odds in each of the game's parameters."""
    basis: float
    """The gradient times the parameters that it was worked out from."""
    weight: float
    """In [0, 1], for the game's parameters and effects."""
    mix_weight: float
    margin: float | None
    """Set if it is to join the game's sample."""
    is_first: bool
    """Of this player."""
    is_one_sided: bool
    """Before it, the player had only won, or only lost."""
    content: ContentLesson | None
    effects: EffectsLesson | None = None
    say: float = 1.0
    """In [0, 1]. It falls to nothing once a player has given their share of the lessons."""
    recent_say: float = 1.0
    """The same, for their share of the last few, which give the usual level, names and margins."""
