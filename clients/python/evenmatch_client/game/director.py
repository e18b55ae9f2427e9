"""A small director for one player, which carries on from whatever the service last said.

The skill and each content's difficulty are Gaussians, as in docs/reference/director.md.
"""

from __future__ import annotations

import math
from itertools import pairwise

from evenmatch_client.game import version_1
from evenmatch_client.game.documents import Document, clip
from evenmatch_client.game.plan import Plan, Source, between, by_name, value_of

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
_LARGEST_SURPLUS = 1.5


class _Outlook:
    """What is known of such an encounter, at any level."""

    def __init__(self, plan: Plan, standing: Document, content: Document, brief: Document) -> None:
        rules, model, skills = plan.director, plan.model, standing.child("skills")
        self.slope = max(model.number("slope", _USUAL_SLOPE), 1.0)
        self.threats, self.ally_weight = model.numbers("threats"), model.number("allyWeight")
        self.low, self.high = (clip(level, *span_of(rules)) for level in span_of(brief))
        targets = rules.numbers("targets") or [0.7]
        paced = targets[int(abs(standing.number("encounterCount")) % len(targets))]
        target = brief.number("targetWinRate", content.number("targetWinRate", paced))
        self.target = clip(target, 0.01, 0.99)

        # A party of a new size starts from the player's own skill, with a newcomer's doubt.
        self.size = str(1 + len(brief.texts("teammates")))
        usual = rules.number("defaultLevel") + version_1.USUAL_LEAD
        party, alone = skills.child(self.size), skills.child("1").number("mean", usual)
        self.skill = clip(party.number("mean", alone), -2.0, 3.0)
        self.variance = clip(party.number("variance", _NEWCOMER_VARIANCE), 0.0, _LARGEST_VARIANCE)
        known, is_named = content.child("difficulty"), bool(brief.text("content"))
        self.difficulty = known.number("mean", model.number("mixMean")) if is_named else 0.0
        doubt = known.number("variance", model.number("contentVariance", 1.5))
        self.doubt = max(doubt, 0.0) if is_named else 0.0

        self.effect = self.compensated = 0.0
        self.usuals = standing.table("usuals")  # As they will be once it has been played.
        for name, value in brief.table("conditions").items():
            if condition := by_name(rules, "conditions").get(name):
                share = _share_of(condition.numbers("range"), value)
                usual = self.usuals.get(name, share)
                effect = model.child("effects").number(name) * (share - usual)
                self.effect += effect
                self.compensated += condition.number("compensate") * effect
                self.usuals[name] = usual + (share - usual) / _USUAL_ENCOUNTERS

    def attenuation(self, doubt: float) -> float:
        """How far the variances of the skill and of a difficulty flatten the chance of a win."""
        return 1.0 / math.sqrt(1.0 + math.pi / 8.0 * (self.slope**2 * self.variance + doubt))

    def chance(self, level: float, ally: float) -> float:
        strength = self.skill + self.effect + self.ally_weight * (ally - 0.5)
        log_odds = self.slope * (strength - between(self.threats, level)) - self.difficulty
        return 0.5 + 0.5 * math.tanh(0.5 * self.attenuation(self.doubt) * log_odds)


class Director:
    def __init__(self, plan: Plan, saved: Document) -> None:
        self._plan = plan
        self._standing = saved.child("standing") or Document(plan.fallback.child("standing"))
        self._contents = saved.child("contents")
        """The most recently played last."""
        self._memory = Document(saved.table("memory"))
        """What only the device keeps: the last levels, and fading sums of recent results."""

    def saved(self) -> Document:
        return Document(standing=self._standing, contents=self._contents, memory=self._memory)

    @property
    def evolution_share(self) -> float:
        return clip(self._standing.number("evolutionShare", 1.0))

    def follow(self, answer: Document, content: str, is_current: bool) -> None:
        """An answer that has not heard of every result is good only for a content that is new."""
        if is_current and (standing := answer.child("standing")):
            skills = self._standing.child("skills") | standing.child("skills")
            self._standing = standing | {"skills": skills}
        if answer.child("content") and (is_current or content not in self._contents):
            self._keep(content, answer.child("content"))

    def choose(self, brief: Document) -> Document:
        """Levels, as the service would give them."""
        rules, content = self._plan.director, self._content(brief.text("content"))
        view, ally = _Outlook(self._plan, self._standing, content, brief), self._ally_level(brief)
        lead = self._lead(view, content, bool(brief.text("content")))
        threat = view.skill + view.compensated - lead / view.slope + view.ally_weight * (ally - 0.5)
        level = _share_of(view.threats, threat)
        last, step = self._memory.number("opponentLevel", level), rules.number("maxStep", 1.0)
        level = clip(level, last - step, last + step)
        if not (rules and self._plan.adapts):
            level = rules.number("defaultLevel", 0.5)
        level = rules.number("opponentLevel", clip(level, view.low, view.high))
        level = self._standing.number("pinnedOpponentLevel", brief.number("opponentLevel", level))
        is_in_reach = between(view.threats, view.low) <= threat <= between(view.threats, view.high)
        prediction = {"winChance": view.chance(level, ally), "saturated": not is_in_reach}
        return Document(opponentLevel=level, allyLevel=ally) | (prediction if rules else {})

    def knobs(self, content: str, opponent_level: float, ally_level: float) -> dict[str, float]:
        values, usual = {}, self._plan.director.children("knobs")
        integers = {knob.text("name"): knob.get("integer") for knob in usual}
        for given in usual + self._content(content).children("knobs"):
            knob = Document(integer=integers.get(given.text("name"))) | given
            level = ally_level if knob.text("follows") == "ally" else opponent_level
            row = version_1.nearest_row(knob, level)
            values[knob.text("name")] = row.number("value", value_of(knob, level))
        return values

    def learn(self, played: Document) -> None:
        """From a PlayedEncounter."""
        if (score := self._score_of(played)) is None:
            return
        brief, model, standing = played.child("brief"), self._plan.model, self._standing
        level, ally = played.number("opponentLevel"), played.number("allyLevel")
        content = self._content(name := brief.text("content"))
        view = _Outlook(self._plan, standing, content, brief)
        chance, k = view.chance(level, ally), view.attenuation(view.doubt)
        worth = self._worth(score, chance, 1.0 - k * k)
        residual, information = worth * (score - chance), worth * chance * (1.0 - chance)
        # With no easier level left, enemies are bred nearer to the authored ones.
        if (excess := score - view.target) > 0.0 or level <= view.low:
            standing["evolutionShare"] = clip(self.evolution_share + _EVOLUTION_STEP * excess)
        if self._plan.director.number("makeUpLogits"):
            surplus = standing.number("surplus") + excess
            standing["surplus"] = clip(surplus, -_LARGEST_SURPLUS, _LARGEST_SURPLUS)

        if name:
            mean, gain = view.difficulty, k * view.doubt
            known = {"mean": mean - gain * residual, "variance": view.doubt - gain**2 * information}
            losses = 0 if score else content.number("lossesInARow") + 1
            self._keep(name, content | {"difficulty": known, "lossesInARow": losses})

        count, gain = standing.number("encounterCount"), k * view.slope * view.variance
        practice = math.exp(-count / _PRACTICE_ENCOUNTERS) / _PRACTICE_ENCOUNTERS
        mean = view.skill + gain * residual + practice * model.number("practiceGain")
        variance = view.variance - gain**2 * information + model.number("driftVariance", 2e-4)
        surprise = _SURPRISE_DECAY * self._memory.number("surprise") + score - chance
        variance += (_JUMP_SD * max(abs(surprise) - _USUAL_SURPRISE, 0.0)) ** 2
        learned = {"mean": mean + view.effect / _USUAL_ENCOUNTERS, "variance": variance}
        standing["skills"] = standing.child("skills") | {view.size: learned}
        standing |= {"encounterCount": count + 1, "usuals": view.usuals}
        self._memory["surprise"] = surprise
        if not sets_opponent_level(brief):
            self._memory["opponentLevel"] = level
        if "allyLevel" not in brief:
            self._memory["allyLevel"] = ally

    def _ally_level(self, brief: Document) -> float:
        """Only the service sweeps it. Here it stays where it was."""
        rules = self._plan.director
        if rules.get("ally") is not True:
            return 0.0
        level = rules.number("defaultLevel")
        level = self._memory.number("allyLevel", level) if self._plan.adapts else level
        level = brief.number("allyLevel", rules.number("allyLevel", level))
        return self._standing.number("pinnedAllyLevel", level)

    def _content(self, name: str) -> Document:
        """Unless the service has spoken, this build's target and knobs replace saved ones."""
        shipped = self._plan.fallback.child("contents").child(name)
        kept = self._contents.child(name)
        if self._plan.source is Source.SAVED:
            return kept or shipped
        return shipped | {key: kept[key] for key in ("difficulty", "lossesInARow") if key in kept}

    def _keep(self, name: str, content: Document) -> None:
        self._contents.pop(name, None)
        self._contents[name] = content
        if len(self._contents) > MOST_CONTENTS:
            del self._contents[next(iter(self._contents))]

    def _lead(self, view: _Outlook, content: Document, is_named: bool) -> float:
        """The log-odds by which the skill must pass the threat, to meet the target."""
        rules, model = self._plan.director, self._plan.model
        aim, doubt = view.difficulty, view.doubt
        is_equalised = rules.get("equalises") is True or "targetWinRate" in content
        if is_named and not is_equalised:  # Or it would cancel the designer's order.
            aim, doubt = model.number("mixMean"), abs(model.number("mixVariance"))
        lead = math.log(view.target / (1.0 - view.target)) / view.attenuation(doubt) + aim
        if help_after := content.number("helpAfter", rules.number("helpAfter")):
            steps = max(content.number("lossesInARow") + 1 - help_after, 0.0)
            lead -= steps * math.log(1.0 - view.target)
        return lead - rules.number("makeUpLogits") * self._standing.number("surplus")

    def _worth(self, score: float, chance: float, doubt: float) -> float:
        """In wins or losses: steady scores say more. It must not depend on this one."""
        error, partiality = (abs(self._memory.number(key)) for key in ("error", "partiality"))
        noise = (error + 0.1) / (error + 0.1 + partiality)
        self._memory["error"] = _DISPERSION_DECAY * error + (score - chance) ** 2
        self._memory["partiality"] = _DISPERSION_DECAY * partiality + score * (1.0 - score)
        return 1.0 / (noise + (1.0 - noise) * doubt * chance * (1.0 - chance) * 8.0 / math.pi)

    def _score_of(self, played: Document) -> float | None:
        """None if it does not count."""
        rules, result = self._plan.director, played.text("result")
        if result == "RESULT_QUIT":
            return None if rules.text("quits") == "ignore" else 0.0
        score = played.number("score", float(result == "RESULT_WON"))
        if result == "RESULT_LOST" or played.get("assisted") is not True:
            return score
        return {"win": score, "ignore": None}.get(rules.text("assistedWins"), 0.0)


def sets_opponent_level(brief: Document) -> bool:
    return any(key in brief for key in ("opponentLevel", "minOpponentLevel", "maxOpponentLevel"))


def span_of(limits: Document) -> tuple[float, float]:
    """Of a brief, or of the rules."""
    return limits.number("minOpponentLevel"), limits.number("maxOpponentLevel", 1.0)


def _share_of(points: list[float], value: float) -> float:
    """The inverse of `between`, for points that only rise or only fall."""
    if len(points) < 2:
        return clip(value)
    passed = 0.0
    for start, end in pairwise(points):
        passed += clip((value - start) / (end - start)) if end != start else 0.0
    return passed / (len(points) - 1)
