"""One species' agents: the service's while they last, and then the device's own.

The device draws genes around a centre. Each score moves the centre toward that agent or away from
it, by its rank among recent ones.
"""

from __future__ import annotations

import math

from evenmatch_client.game.chance import Chance
from evenmatch_client.game.documents import Document, clip

MOST_POOLS = 16
LARGEST_POOL = 256
_GENE_SD = 0.15
_STEP = 0.3
_RECENT_SCORES = 10
_LEAST_OPTION_WEIGHT = 0.01


class Population:
    def __init__(self, saved: Document) -> None:
        self._centre = saved.table("centre")
        self._recent = saved.numbers("recent")[-_RECENT_SCORES:]
        self.spawn_count = int(clip(saved.number("spawnCount"), 0, 1e9))
        self.score_count = saved.number("scoreCount")
        self.score_total = saved.number("scoreTotal")
        self.owed = saved.number("owed")
        """These three are for waves."""
        self.pool: list[Document] = []
        self.wanted_count = 0
        """How many have been taken since the pool was filled. If any have, it is filled again."""

    def saved(self) -> Document:
        return Document(
            centre=self._centre,
            recent=self._recent,
            spawnCount=self.spawn_count,
            scoreCount=self.score_count,
            scoreTotal=self.score_total,
            owed=self.owed,
        )

    def refill(self, pool: Document) -> None:
        self.pool, self.wanted_count = pool.children("genomes")[:LARGEST_POOL], 0
        self._centre = pool.table("centre") or self._centre

    def next_genome(self, species: Document, share: float, chance: Chance) -> Document:
        """The pool's, or else one that is `share` of the way from an authored one to a bred one."""
        if self.pool:
            return self.pool.pop(0)
        all_authored = species.children("authored") or [Document()]
        authored = all_authored[self.spawn_count % len(all_authored)]
        genes: dict[str, float] = {}
        choices: dict[str, str] = {}
        totals: dict[float, float] = {}
        for trait in species.children("traits"):
            name, group = trait.text("name"), trait.number("tradeOff")
            if options := trait.texts("choices"):
                shares = (self._centre_of(species, f"{name}={option}") for option in options)
                option = options[chance.pick([each**2 + _LEAST_OPTION_WEIGHT for each in shares])]
                is_bred = chance.uniform() < share
                choices[name] = option if is_bred else authored.child("choices").text(name)
            else:
                gene = clip(self._centre_of(species, name) + _GENE_SD * chance.normal(), 1e-3)
                genes[name], totals[group] = gene, totals.get(group, 0.0) + gene
        for trait in species.children("traits"):
            name, group = trait.text("name"), trait.number("tradeOff")
            if name in genes:
                gene = genes[name] / totals[group] if group else genes[name]
                gene = share * gene + (1.0 - share) * authored.child("genes").number(name)
                genes[name] = math.floor(gene * 1e6 + 0.5) / 1e6  # For shorter events.
        return Document(genes=genes, choices=choices)

    def learn(self, species: Document, genome: Document, stats: dict[str, float]) -> None:
        weights = species.child("fitness")
        fitness = sum(weights.number(name) * value for name, value in stats.items())
        if not abs(fitness) < 1e300:
            return
        self.score_count += 1.0
        self.score_total += fitness
        ahead = sum((fitness > other) - (fitness < other) for other in self._recent)
        step = _STEP * ahead / (len(self._recent) + 1)
        self._recent = [*self._recent, fitness][-_RECENT_SCORES:]

        genes = genome.table("genes")
        for trait in species.children("traits"):
            name = trait.text("name")
            for option in trait.texts("choices"):
                genes[f"{name}={option}"] = float(option == genome.child("choices").text(name))
        for key, gene in genes.items():
            centre = self._centre_of(species, key)
            self._centre[key] = clip(centre + step * (gene - centre))

    def _centre_of(self, species: Document, key: str) -> float:
        return self._centre.get(key, species.child("centre").number(key))
