"""Where a player has got to. It is for a designer to look at, and no choice reads it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.content import tag_of
from evenmatch_service.director.skill import Skill

NOWHERE = 0
SETTLED_AFTER_ENCOUNTERS = 5
"""Before that, a player's skill is only a guess."""
_SEASONED_AFTER_ENCOUNTERS = 20
"""Before that, it has had too little time to change."""


@lru_cache(1 << 14)
def content_id(name: str) -> int:
    """Wider than a tag, since two of 10,000 contents may share one of those."""
    return ids.digest(name) >> 1 | 1


class Progress(NamedTuple):
    content: int = NOWHERE
    """The id of the last content that they began."""
    active_at: int = 0
    """When they last began an encounter, there or with no content."""
    newest: int = NOWHERE
    """The id of the last content that was new to them."""
    reached_count: int = 0
    """How many have been new to them."""
    early_skill: float | None = None
    """The first estimate that was more than a guess."""

    def after_beginning(self, content: str, time: int, skill: Skill) -> Progress:
        here, active_at, newest, count, early_skill = self
        if early_skill is None and _is_settled(skill):
            early_skill = skill.mean
        if content:
            before, here = here, content_id(content)
            if here not in (before, newest) and tag_of(content) not in skill.offsets:
                # Someone who was playing before this was kept is about a content on for each win.
                start = int(skill.win_count) if skill.offsets else 0
                newest, count = here, (count or start) + 1
        return Progress(here, max(time, active_at), newest, count, early_skill)

    def skill_change(self, skill_mean: float, encounter_count: int) -> float | None:
        """Since the early estimate. None while it is too soon to say."""
        if self.early_skill is None or encounter_count < _SEASONED_AFTER_ENCOUNTERS:
            return None
        return skill_mean - self.early_skill


def _is_settled(skill: Skill) -> bool:
    return skill.encounter_count >= SETTLED_AFTER_ENCOUNTERS and not skill.is_one_sided
