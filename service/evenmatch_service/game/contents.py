"""What a game file says of one content: its own target and knob ranges."""

from __future__ import annotations

from pydantic import Field

from evenmatch_service.game.direction import MAX_KNOBS, RATE, Knob, Rate
from evenmatch_service.game.schema import Name, Table


class ContentPlan(Table):
    target_win_rate: Rate | None = Field(None, description=RATE)
    knobs: dict[Name, Knob] = Field(
        {},
        max_length=MAX_KNOBS,
        description=f"up to {MAX_KNOBS} knobs, such as knobs.moves = {{ range = [18, 12] }}",
    )
