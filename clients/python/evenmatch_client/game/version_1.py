"""Reads fallback files and saved states of version 1.

They have no rules, only finished agents and knobs at a few levels, so those agents do not evolve.
"""

from __future__ import annotations

from evenmatch_client.game.documents import Document

USUAL_LEAD = 0.13
"""How far a skill is above the level that suits it."""


def fallback(old: Document) -> Document:
    rules = Document(adapts=True, species=old.children("species"))
    if "opponent_level" in old:
        levels = old.number("opponent_level"), old.number("ally_level")
        rules["director"] = _director(*levels, old.children("knobs"))
    return Document(rules=rules, rungs=old.children("rungs"))


def state(old: Document, has_fallback: bool) -> Document:
    events = [Document(ending=ending) for ending in old.children("endings")]
    for outcome in old.children("outcomes"):
        events.append(Document(report={"species": outcome.text("species"), "outcomes": [outcome]}))
    new = Document(
        player=old.text("player"),
        playerKey=old.text("player_key"),
        outbox=[event | {"number": place} for place, event in enumerate(events, 1)],
        rungs=old.children("rungs"),
    )
    species = [{"name": each.text("name"), "rows": [each]} for each in old.children("species")]
    rules = Document(species=species)  # They know one level only, so they do not adapt.
    if levels := old.child("levels"):
        knobs = [Document(name=each.text("name"), rows=[each]) for each in levels.children("knobs")]
        opponent = levels.number("opponentLevel")
        rules["director"] = _director(opponent, levels.number("allyLevel"), knobs)
        new["standing"] = {"skills": {"1": {"mean": opponent + USUAL_LEAD}}}
    return new | {"rules": rules} if (species or levels) and not has_fallback else new


def nearest_row(rules: Document, level: float) -> Document:
    """Of a species or a knob. It is empty unless they are of version 1."""
    rows = rules.children("rows")
    return min(rows, key=lambda row: abs(row.number("level") - level), default=Document())


def agent(row: Document, turn: int) -> tuple[Document, dict[str, float]]:
    """A genome with no genes, and the traits."""
    agents = row.children("agents") or [Document()]
    old = agents[turn % len(agents)]
    choices = {each.text("name"): each.text("choice") for each in old.children("choices")}
    traits = {each.text("name"): each.number("value") for each in old.children("traits")}
    return Document(family=old.text("family"), choices=choices), traits


def _director(opponent_level: float, ally_level: float, knobs: list[Document]) -> Document:
    return Document(defaultLevel=opponent_level, ally=True, allyLevel=ally_level, knobs=knobs)
