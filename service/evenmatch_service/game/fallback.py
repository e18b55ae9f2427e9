"""The genomes that ship with a build."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evenmatch_service.game.definition import Species
from evenmatch_service.game.genes import Genomes
from evenmatch_service.game.templates import Template, template_genomes

_EVOLVED_AGENTS = 100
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
    return template_genomes(species.traits, species.layout, [families[n] for n in drawn])
