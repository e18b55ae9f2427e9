"""Learning from how an encounter ended."""

from evenmatch_service.director import likelihood
from evenmatch_service.director.content import Content
from evenmatch_service.director.curve import Curve
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.parameters import CONTENT, LOG_CONTENT_SD, PARAMETER_COUNT
from evenmatch_service.director.setting import setting_of
from evenmatch_service.director.skill import Skill


def observe(
    skill: Skill,
    knowledge: Knowledge,
    content: Content | None,
    opponent_level: float,
    ally_level: float | None,
    won: bool,
    margin: float | None = None,
) -> Lesson:
    """Updates the skill in place, and returns the lesson for the knowledge and the content.

    `ally_level` is None, not 0, in a game without an ally. Pass no margin with a quit or an
    assisted win: it does not tell the size of the loss that these count as.
    """
    setting = setting_of(knowledge, content)
    skill.catch_up(knowledge, content, setting.content_difficulty)

    curve = Curve(knowledge.parameters)
    lead = skill.offset - curve.difficulty(opponent_level, ally_level)
    gradient = curve.gradient(opponent_level, ally_level)
    if content is not None:
        gradient[CONTENT] = 1.0 / setting.slope
        # The more that contents differ, the less this one is shrunk towards the ordinary.
        shrinkage = setting.content_variance / knowledge.content_sd**2
        gradient[LOG_CONTENT_SD] = 2.0 * shrinkage * setting.extra

    low, high = knowledge.rank_margin(won, margin)
    table = likelihood.tabulate(
        knowledge.parameters, setting.steepness, setting.extra - lead, won, low, high
    )
    score = skill.learn(knowledge, table, setting.steepness, lead, gradient)
    if content is not None:
        skill.add_to_diet(setting.content_difficulty)
    return Lesson(
        score=score[:PARAMETER_COUNT],
        parameters=knowledge.parameters,
        weight=skill.spend_credit(knowledge),
        won=won,
        margin=margin,
        content_score=score.item(CONTENT),
        content_difficulty=setting.content_difficulty,
        seat=skill.seat,
    )
