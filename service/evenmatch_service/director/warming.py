"""Compiles the kernels ahead of the first call that a player waits on."""

from evenmatch_service.director.choice import Wish, choose
from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.observation import observe
from evenmatch_service.director.skill import Skill


def warm_up() -> None:
    """Takes seconds the first time on a machine, and then loads from numba's cache."""
    skill, knowledge, content = Skill.new(0), Knowledge.new(), Content.new("")
    choice = choose(skill, knowledge, content, Wish())
    lessons = [observe(skill, knowledge, content, choice.opponent_level, None, True, 0.5)]
    knowledge.fold(lessons)
    content.fold(lessons)
