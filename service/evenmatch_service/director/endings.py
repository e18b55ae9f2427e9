"""What the way that an encounter ended counts as."""

import numpy as np

from evenmatch_service.director.encounter import EndRequest, Result
from evenmatch_service.game.direction import Direction


def mistake_in(ending: EndRequest) -> str | None:
    if ending.result is None:
        return f"result must be one of {', '.join(f'RESULT_{result.name}' for result in Result)}"
    for field, value in (("margin", ending.margin), ("score", ending.score)):
        if value is not None and not 0 <= value <= 1:
            return f"{field} must be in [0, 1], got {value}"
    if ending.score is None:
        return "score is required with RESULT_SCORED" if ending.result is Result.SCORED else None
    if ending.result is not Result.SCORED:
        return f"score goes only with RESULT_SCORED, got RESULT_{ending.result.name}"
    return None


def score_of(ending: EndRequest, direction: Direction) -> float | None:
    """The share of a win that it counts as, or None if it does not count."""
    match ending.result:
        case Result.WON | Result.SCORED:
            score = 1.0 if ending.score is None else ending.score
            verdict = direction.assisted_wins if ending.assisted else "win"
            return {"win": score, "loss": 0.0, "ignore": None}[verdict]
        case Result.LOST:
            return 0.0
        case Result.QUIT if direction.quits == "loss":
            return 0.0
    return None


def margin_of(ending: EndRequest) -> float | None:
    """Only that of a plain win or loss says more than the result does."""
    is_plain = ending.result in (Result.WON, Result.LOST) and not ending.assisted
    if ending.margin is None or not is_plain:
        return None
    return float(np.float32(ending.margin))  # As it is stored, so that ties outlast a restart.
