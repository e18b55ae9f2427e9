"""A small director for one player, which carries on from whatever the service last said.

The skill and each content's difficulty are Gaussians, updated as docs/director.md describes.
"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

from evenmatch_client.game import version_1
from evenmatch_client.game.documents import (
    Document,
    child,
    children,
    clip,
    number,
    numbers,
    table,
    text,
    texts,
)
from evenmatch_client.game.plan import Plan, Source, between, named, value_of

MOST_CONTENTS = 128
_USUAL_SLOPE = 8.2
_NEWCOMER_VARIANCE = 0.02
_LARGEST_VARIANCE = 0.09
_PRACTICE_ENCOUNTERS = 30
_USUAL_ENCOUNTERS = 20
_SURPRISE_DECAY = 0.85
_USUAL_SURPRISE = 1.4
_JUMP_SD = 0.04
"""What each win's worth of surprise beyond the usual adds to the doubt about a skill."""
_DISPERSION_DECAY = 0.93
_EVOLUTION_STEP = 0.2


class Belief(NamedTuple):
    mean: float
    variance: float


class Director:
    def __init__(self, plan: Plan, saved: Document) -> None:
        self._plan = plan
        self._standing = child(saved, "standing") or dict(child(plan.fallback, "standing"))
        self._contents = child(saved, "contents")
        """The most recently played last."""
        self._memory = table(saved, "memory")
        """What only the device keeps: the last levels, and fading sums of recent results."""

    def saved(self) -> Document:
        return {"standing": self._standing, "contents": self._contents, "memory": self._memory}

    @property
    def evolution_share(self) -> float:
        return clip(number(self._standing, "evolutionShare", 1.0))

    def follow(self, answer: Document, content: str, is_current: bool) -> None:
        """An answer that has not heard of every result is good only for a content that is new."""
        if is_current and (standing := child(answer, "standing")):
            skills = child(self._standing, "skills") | child(standing, "skills")
            self._standing = standing | {"skills": skills}
        if child(answer, "content") and (is_current or content not in self._contents):
            self._keep(content, child(answer, "content"))

    def choose(self, brief: Document) -> Document:
        """Levels, as the service would give them."""
        rules, ally = self._plan.director, self._ally_level(brief)
        threat = self._threat_for(brief) + self._support(ally)
        level = _share_of(numbers(self._plan.model, "threats"), threat)
        last, step = number(self._memory, "opponentLevel", level), number(rules, "maxStep", 1.0)
        level = clip(level, last - step, last + step)
        if not (rules and self._plan.adapts):
            level = number(rules, "defaultLevel", 0.5)
        low, high = self._span(brief)
        level = number(rules, "opponentLevel", clip(level, low, high))
        level = number(self._standing, "pinnedOpponentLevel", number(brief, "opponentLevel", level))
        return {
            "opponentLevel": level,
            "allyLevel": ally,
            "winChance": self._predict(brief, level, ally)[0] if rules else 0.0,
            "saturated": bool(rules) and not self._threat(low) <= threat <= self._threat(high),
        }

    def knobs(self, content: str, opponent_level: float, ally_level: float) -> dict[str, float]:
        values, own = {}, children(self._content(content), "knobs")
        for knob in children(self._plan.director, "knobs") + own:
            level = ally_level if text(knob, "follows") == "ally" else opponent_level
            row = version_1.nearest_row(knob, level)
            values[text(knob, "name")] = number(row, "value", value_of(knob, level))
        return values

    def learn(self, played: Document) -> None:
        """From a PlayedEncounter."""
        if (score := self._score_of(played)) is None:
            return
        brief, model, slope = child(played, "brief"), self._plan.model, self._slope
        level, ally = number(played, "opponentLevel"), number(played, "allyLevel")
        skill, difficulty = self._skill(brief), self._difficulty(brief)
        chance, k = self._predict(brief, level, ally)
        worth = self._worth(score, chance, 1.0 - k * k)
        residual, information = worth * (score - chance), worth * chance * (1.0 - chance)
        self._give_way(brief, level, score)

        if name := text(brief, "content"):
            gain, content = k * difficulty.variance, self._content(name)
            mean, variance = difficulty.mean - gain * residual, difficulty.variance
            learned = {"mean": mean, "variance": variance - gain**2 * information}
            losses = 0 if score else number(content, "lossesInARow") + 1
            self._keep(name, content | {"difficulty": learned, "lossesInARow": losses})

        count, gain = number(self._standing, "encounterCount"), k * slope * skill.variance
        practice = math.exp(-count / _PRACTICE_ENCOUNTERS) / _PRACTICE_ENCOUNTERS
        mean = skill.mean + gain * residual + practice * number(model, "practiceGain")
        variance = skill.variance - gain**2 * information + number(model, "driftVariance", 2e-4)
        surprise = _SURPRISE_DECAY * number(self._memory, "surprise") + score - chance
        variance += (_JUMP_SD * max(abs(surprise) - _USUAL_SURPRISE, 0.0)) ** 2
        learned = {"mean": mean + self._get_used_to(brief), "variance": variance}
        self._standing["skills"] = child(self._standing, "skills") | {_size_of(brief): learned}
        self._standing["encounterCount"] = count + 1
        self._memory["surprise"] = surprise
        if not sets_opponent_level(brief):
            self._memory["opponentLevel"] = level
        if "allyLevel" not in brief:
            self._memory["allyLevel"] = ally

    @property
    def _slope(self) -> float:
        return max(number(self._plan.model, "slope", _USUAL_SLOPE), 1.0)

    def _threat(self, level: float) -> float:
        return between(numbers(self._plan.model, "threats"), level)

    def _support(self, ally_level: float) -> float:
        return number(self._plan.model, "allyWeight") * (ally_level - 0.5)

    def _span(self, brief: Document) -> tuple[float, float]:
        rules = self._plan.director
        low, high = number(rules, "minOpponentLevel"), number(rules, "maxOpponentLevel", 1.0)
        floor, ceiling = number(brief, "minOpponentLevel"), number(brief, "maxOpponentLevel", 1.0)
        return clip(floor, low, high), clip(ceiling, low, high)

    def _ally_level(self, brief: Document) -> float:
        """Only the service sweeps it. Here it stays where it was."""
        rules = self._plan.director
        if rules.get("ally") is not True:
            return 0.0
        level = number(rules, "defaultLevel")
        level = number(self._memory, "allyLevel", level) if self._plan.adapts else level
        level = number(brief, "allyLevel", number(rules, "allyLevel", level))
        return number(self._standing, "pinnedAllyLevel", level)

    def _skill(self, brief: Document) -> Belief:
        """A party of a new size starts from the player's own, with a newcomer's doubt."""
        skills = child(self._standing, "skills")
        usual = number(self._plan.director, "defaultLevel") + version_1.USUAL_LEAD
        known = child(skills, _size_of(brief))
        mean = number(known, "mean", number(child(skills, "1"), "mean", usual))
        variance = number(known, "variance", _NEWCOMER_VARIANCE)
        return Belief(clip(mean, -2.0, 3.0), clip(variance, 0.0, _LARGEST_VARIANCE))

    def _content(self, name: str) -> Document:
        """Unless the service has spoken, this build's target and knobs replace saved ones."""
        shipped = child(child(self._plan.fallback, "contents"), name)
        kept = child(self._contents, name)
        if self._plan.source is Source.SAVED:
            return kept or shipped
        return shipped | {key: kept[key] for key in ("difficulty", "lossesInARow") if key in kept}

    def _keep(self, name: str, content: Document) -> None:
        self._contents.pop(name, None)
        self._contents[name] = content
        if len(self._contents) > MOST_CONTENTS:
            del self._contents[next(iter(self._contents))]

    def _difficulty(self, brief: Document) -> Belief:
        if not (name := text(brief, "content")):
            return Belief(0.0, 0.0)
        known, model = child(self._content(name), "difficulty"), self._plan.model
        variance = number(known, "variance", number(model, "contentVariance", 1.5))
        return Belief(number(known, "mean", number(model, "mixMean")), max(variance, 0.0))

    def _target(self, brief: Document) -> float:
        targets = numbers(self._plan.director, "targets") or [0.7]
        target = targets[int(abs(number(self._standing, "encounterCount")) % len(targets))]
        target = number(self._content(text(brief, "content")), "targetWinRate", target)
        return clip(number(brief, "targetWinRate", target), 0.01, 0.99)

    def _threat_for(self, brief: Document) -> float:
        """The one that meets the target, beside a middling ally."""
        rules, model, slope = self._plan.director, self._plan.model, self._slope
        content, target = self._content(text(brief, "content")), self._target(brief)
        skill, aim = self._skill(brief), self._difficulty(brief)
        is_equalised = rules.get("equalises") is True or "targetWinRate" in content
        if text(brief, "content") and not is_equalised:  # Or it would cancel the designer's order.
            aim = Belief(number(model, "mixMean"), abs(number(model, "mixVariance")))
        k = _attenuation(slope**2 * skill.variance + aim.variance)
        lead = math.log(target / (1.0 - target)) / k + aim.mean
        if help_after := number(rules, "helpAfter"):
            steps = max(number(content, "lossesInARow") + 1 - help_after, 0.0)
            lead -= steps * math.log(1.0 - target)
        return skill.mean + self._effect(brief, compensated=True) - lead / slope

    def _predict(self, brief: Document, level: float, ally_level: float) -> tuple[float, float]:
        """The chance of a win, and how far doubt has flattened it."""
        skill, difficulty, slope = self._skill(brief), self._difficulty(brief), self._slope
        strength = skill.mean + self._effect(brief, compensated=False) + self._support(ally_level)
        k = _attenuation(slope**2 * skill.variance + difficulty.variance)
        log_odds = k * (slope * (strength - self._threat(level)) - difficulty.mean)
        return 0.5 + 0.5 * math.tanh(0.5 * log_odds), k

    def _shares(self, brief: Document) -> dict[str, float]:
        """Each given condition's place in its range."""
        conditions, shares = children(self._plan.director, "conditions"), {}
        for name, value in table(brief, "conditions").items():
            if condition := named(conditions, name):
                shares[name] = _share_of(numbers(condition, "range"), value)
        return shares

    def _effect(self, brief: Document, compensated: bool) -> float:
        total, effects = 0.0, child(self._plan.model, "effects")
        for name, share in self._shares(brief).items():
            condition = named(children(self._plan.director, "conditions"), name)
            apart = share - number(child(self._standing, "usuals"), name, share)
            part = number(condition, "compensate") if compensated else 1.0
            total += part * number(effects, name) * apart
        return total

    def _get_used_to(self, brief: Document) -> float:
        """Moves the usual conditions toward these, and returns what that adds to skill."""
        gain, usuals = self._effect(brief, compensated=False), table(self._standing, "usuals")
        for name, share in self._shares(brief).items():
            usual = usuals.get(name, share)
            usuals[name] = usual + (share - usual) / _USUAL_ENCOUNTERS
        self._standing["usuals"] = usuals
        return gain / _USUAL_ENCOUNTERS

    def _worth(self, score: float, chance: float, doubt: float) -> float:
        """In wins or losses: steady scores say more. It must not depend on this one."""
        error, partiality = (abs(number(self._memory, key)) for key in ("error", "partiality"))
        noise = (error + 0.1) / (error + 0.1 + partiality)
        self._memory["error"] = _DISPERSION_DECAY * error + (score - chance) ** 2
        self._memory["partiality"] = _DISPERSION_DECAY * partiality + score * (1.0 - score)
        return 1.0 / (noise + (1.0 - noise) * doubt * chance * (1.0 - chance) * 8.0 / math.pi)

    def _give_way(self, brief: Document, level: float, score: float) -> None:
        """With no easier level left, enemies are bred nearer to the authored ones."""
        excess = score - self._target(brief)
        if excess > 0.0 or level <= self._span(brief)[0]:
            self._standing["evolutionShare"] = clip(self.evolution_share + _EVOLUTION_STEP * excess)

    def _score_of(self, played: Document) -> float | None:
        """None if it does not count."""
        rules, result = self._plan.director, text(played, "result")
        if result == "RESULT_QUIT":
            return None if text(rules, "quits") == "ignore" else 0.0
        score = number(played, "score", float(result == "RESULT_WON"))
        if result == "RESULT_LOST" or played.get("assisted") is not True:
            return score
        return {"win": score, "ignore": None}.get(text(rules, "assistedWins"), 0.0)


def sets_opponent_level(brief: Document) -> bool:
    return any(key in brief for key in ("opponentLevel", "minOpponentLevel", "maxOpponentLevel"))


def _size_of(brief: Document) -> str:
    return str(1 + len(texts(brief, "teammates")))


def _attenuation(variance: float) -> float:
    return 1.0 / math.sqrt(1.0 + math.pi / 8.0 * variance)


def _share_of(points: list[float], value: float) -> float:
    """The inverse of `between`, for points that only rise or only fall."""
    if len(points) < 2:
        return clip(value)
    passed = 0.0
    for start, end in pairwise(points):
        passed += clip((value - start) / (end - start)) if end != start else 0.0
    return passed / (len(points) - 1)
