"""Types of field that are checked on reading, so that no damaged number reaches an answer."""

from typing import Annotated

from msgspec import Meta

Count = Annotated[int, Meta(ge=0)]
Time = Annotated[int, Meta(ge=0, le=253_402_300_799)]
"""Unix time, up to the year 9999. 0 stands for a time that is not known."""
