"""What a game file says of one content: its own target and knob ranges."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from evenmatch_service.game.direction import MAX_KNOBS, NO_ALLY, RATE, Direction, Knob, Rate
from evenmatch_service.game.schema import MistakeError, Name, Number, Table
from evenmatch_service.game.traits import Axis, check_can_be_whole
from evenmatch_service.game.wording import nearest, show

MAX_CONTENT_BYTES = 256
"""As many as BeginEncounter takes."""
CONTENT_NAME = f"a content's name, in 1 to {MAX_CONTENT_BYTES} bytes of UTF-8"
_LIKENESS_OF_A_SLIP = 0.75


def is_content_name(name: str) -> bool:
    return 0 < len(name.encode()) <= MAX_CONTENT_BYTES


def _check_name(name: str) -> str:
    if not is_content_name(name):
        raise ValueError(f"found the name {show(name)}; expected {CONTENT_NAME}")
    return name


ContentName = Annotated[str, AfterValidator(_check_name)]


class ContentKnob(Table):
    range: list[Number] = Field(
        min_length=2,
        max_length=2,
        description="the numbers at level 0 and level 1, within ±1e15, such as [18, 12]",
    )
    integer: bool | None = Field(default=None, description="true or false")
    follows: Axis | None = Field(default=None, description='"opponent" or "ally"')

    def kind(self, usual: Knob | None) -> tuple[bool, Axis]:
        """Whether it is whole, and what it follows. The director's knob gives what is left out."""
        integer, follows = (usual.integer, usual.follows) if usual else (False, "opponent")
        return integer if self.integer is None else self.integer, self.follows or follows


class ContentPlan(Table):
    target_win_rate: Rate | None = Field(None, description=RATE)
    knobs: dict[Name, ContentKnob] = Field(
        {},
        max_length=MAX_KNOBS,
        description=f"up to {MAX_KNOBS} knobs, such as knobs.moves = {{ range = [18, 12] }}",
    )


def check_contents(contents: Mapping[str, ContentPlan], direction: Direction) -> None:
    """Raises MistakeError."""
    seen = set(direction.knobs)
    for content, plan in contents.items():
        for name, knob in plan.knobs.items():
            path = ("contents", content, "knobs", name)
            integer, follows = knob.kind(direction.knobs.get(name))
            if follows == "ally" and not direction.ally:
                raise MistakeError((*path, "follows"), NO_ALLY)
            try:
                check_can_be_whole(knob.range, integer)
            except MistakeError as error:
                raise MistakeError((*path, *error.path), str(error)) from None
            if name not in seen:
                seen.add(name)
                _check_new_knob(path, name, direction, len(seen))


def _check_new_knob(path: tuple[str, ...], name: str, direction: Direction, count: int) -> None:
    """A content may have a knob that the director lacks, but not by a slip of the keyboard."""
    if count > MAX_KNOBS:
        raise MistakeError(path, f"found a knob too many; expected {MAX_KNOBS} in a whole game")
    if guess := nearest(name, direction.knobs, _LIKENESS_OF_A_SLIP):
        advice = f"Did you mean {show(guess)}? If not, add it under [director.knobs]"
        raise MistakeError(path, f"the director has no such knob. {advice}")
