"""Reads fallback files and saved states of version 1.

They have no rules, only finished agents and knobs at a few levels, so those agents do not evolve.
"""

from __future__ import annotations

from evenmatch_client.game.documents import Document, child, children, number, text

USUAL_LEAD = 0.13
"""How far a skill is above the level that suits it."""


def fallback(old: Document) -> Document:
    rules: Document = {"adapts": True, "species": children(old, "species")}
    if "opponent_level" in old:
        levels = number(old, "opponent_level"), number(old, "ally_level")
        rules["director"] = _director(*levels, children(old, "knobs"))
    return {"rules": rules, "rungs": children(old, "rungs")}


def state(old: Document, has_fallback: bool) -> Document:
    events = [{"ending": ending} for ending in children(old, "endings")]
    for outcome in children(old, "outcomes"):
        events.append({"report": {"species": text(outcome, "species"), "outcomes": [outcome]}})
    new: Document = {
        "player": text(old, "player"),
        "playerKey": text(old, "player_key"),
        "outbox": [event | {"number": place} for place, event in enumerate(events, 1)],
        "rungs": children(old, "rungs"),
    }
    species = [{"name": text(each, "name"), "rows": [each]} for each in children(old, "species")]
    rules: Document = {"species": species}  # They know one level only, so they do not adapt.
    if levels := child(old, "levels"):
        knobs = [{"name": text(each, "name"), "rows": [each]} for each in children(levels, "knobs")]
        opponent = number(levels, "opponentLevel")
        rules["director"] = _director(opponent, number(levels, "allyLevel"), knobs)
        new["standing"] = {"skills": {"1": {"mean": opponent + USUAL_LEAD}}}
    return new | {"rules": rules} if (species or levels) and not has_fallback else new


def nearest_row(rules: Document, level: float) -> Document:
    """Of a species or a knob. It is empty unless they are of version 1."""
    rows = children(rules, "rows")
    return min(rows, key=lambda row: abs(number(row, "level") - level), default={})


def agent(row: Document, turn: int) -> tuple[Document, dict[str, float]]:
    """A genome with no genes, and the traits."""
    agents = children(row, "agents") or [{}]
    old = agents[turn % len(agents)]
    choices = {text(each, "name"): text(each, "choice") for each in children(old, "choices")}
    traits = {text(each, "name"): number(each, "value") for each in children(old, "traits")}
    return {"family": text(old, "family"), "choices": choices}, traits


def _director(opponent_level: float, ally_level: float, knobs: list[Document]) -> Document:
    return {"defaultLevel": opponent_level, "ally": True, "allyLevel": ally_level, "knobs": knobs}
