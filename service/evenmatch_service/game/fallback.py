"""The file that ships with a build: agents, knobs and rungs, worked out for a range of levels.

A client only picks the nearest row, so no rule of the game file is written a second time.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.expression import Agent, express
from evenmatch_service.game.genes import Genomes
from evenmatch_service.game.ladders import Ladder
from evenmatch_service.game.templates import Template, template_genomes

FORMAT_VERSION = 1
_LEVEL_STEPS = 10
_EVOLVED_AGENTS = 12
_FEWEST_AGENTS = 6
"""Of a species with choices: every option of two or three then comes equally often."""


def default_genomes(species: Species) -> Genomes:
    """Enough of the designer's defaults to show each template or option."""
    option_counts = species.layout.option_counts.tolist()
    count = max(_FEWEST_AGENTS, *option_counts) if option_counts else 1
    return species.defaults(0, len(species.templates) or count)


def evolved_genomes(
    species: Species, families: Sequence[Template], odds: Sequence[float]
) -> Genomes:
    """Each family takes a share of the agents like its odds. Raises MistakeError."""
    drawn = np.searchsorted(np.cumsum(odds), (np.arange(_EVOLVED_AGENTS) + 0.5) / _EVOLVED_AGENTS)
    # Dealt out in turn, so that a client does not meet one family's agents in a row.
    order = drawn.reshape(3, -1).T.ravel().tolist()
    return template_genomes(species.traits, species.layout, [families[n] for n in order])


def fallback_document(game: Game, genomes: Mapping[str, Genomes]) -> dict[str, object]:
    """`genomes` has at least one row for each species."""
    document: dict[str, object] = {"format_version": FORMAT_VERSION, "game": game.name}
    levels: list[float] = []
    if direction := game.director:
        opponent, ally = direction.authored_levels.values()
        steps = (step / _LEVEL_STEPS for step in range(_LEVEL_STEPS + 1))
        levels = sorted({*steps, opponent, ally})
        document |= {"opponent_level": opponent, "ally_level": ally if direction.ally else 0.0}
        document["knobs"] = [
            {
                "name": name,
                "follows": knob.follows,
                "rows": [{"level": level, "value": knob.value(level)} for level in levels],
            }
            for name, knob in direction.knobs.items()
        ]
        if ladders := direction.ladders:
            document["rungs"] = [row for pair in ladders.items() for row in _rungs(*pair)]
    document["species"] = [
        {
            "name": name,
            "follows": species.follows,
            "rows": [_row(species, genomes[name], level) for level in levels or (None,)],
        }
        for name, species in game.species.items()
    ]
    return document


def _row(species: Species, genomes: Genomes, level: float | None) -> dict[str, object]:
    agents = list(map(_agent, express(species, genomes, level=level)))
    return {"agents": agents} if level is None else {"level": level, "agents": agents}


def _rungs(axis: str, ladder: Ladder) -> list[dict[str, object]]:
    """Each `rung` is as BeginEncounter gives it, and each `brain` as GetBrain does."""
    return [
        {
            "axis": axis,
            "level": rung.level,
            "rung": {
                "index": index,
                "rungCount": len(ladder.rungs),
                "name": rung.name,
                "brainId": ladder.brain_ids[index],
            },
            "brain": {
                "sensorCount": ladder.sensor_count,
                "motorCount": ladder.motor_count,
                "skipChance": rung.skip_chance,
                "gates": [gate.model_dump() for gate in rung.gates],
            },
        }
        for index, rung in enumerate(ladder.rungs)
    ]


def _agent(agent: Agent) -> dict[str, object]:
    """As Spawn gives it, without an id."""
    return {
        "family": agent.family,
        "traits": [{"name": name, "value": value} for name, value in agent.traits.items()],
        "choices": [{"name": name, "choice": choice} for name, choice in agent.choices.items()],
    }
