"""The default selection: a delta-weighted family roulette that learns within one sitting.

Recent outcomes are ranked (`window`), and a small model of each gene's effect is fitted to the
ranks (`regression`), so that one death informs every family. After each death, a few draws from the
model each give a candidate (`sampling`). A family's weight is its share of recent candidates, and
takes the place of mean fitness in the thesis's equation 3.1.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.adaptive import regression, sampling, terms, window
from evenmatch_service.evolution.adaptive.sampling import EMPTY, STATE_BITS
from evenmatch_service.evolution.adaptive.terms import MEAN, PRIOR, RELEVANCE, design_of
from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.selection import Context, Floats, Offspring, Prior, Roulette
from evenmatch_service.game.genes import Genomes, Layout

SLOT_COUNT = 24
_CONVERGED = 1e9
"""As many steps as take the prior all the way to the estimate."""


@dataclass
class Adaptive:
    """Implements `Selection`."""

    codes: terms.Codes
    fitness: Floats
    """With `codes`, the window."""
    model: terms.Model
    representatives: Genomes
    """This and the next two have a row for each of the roulette's slots."""
    weights: NDArray[np.float32]
    idle: NDArray[np.int32]
    """Spawns since the family was last drawn, or EMPTY."""
    rng_state: int
    in_play: float
    """How many deaths a typical agent lives through, which is how many are in play."""
    prior_strength: float = 1.0
    """Above 1 for a while after a warm start."""
    pace: float = 1.0
    """Spawns for each scored death; above 1 when agents are abandoned or unused."""
    last_spawn: int = 0
    """The population's spawn count at the latest death."""
    streak: int = 0
    """Deaths since the latest spawn."""
    wave: float = 0.0
    """The longest streak of late."""

    @classmethod
    def create(cls, context: Context, founders: Genomes, seed: int, prior: Prior | None) -> Self:
        layout, config, _, _ = context
        self = cls(
            codes=np.zeros((layout.width + terms.LEVEL_COLUMNS, 0), np.uint8),
            fitness=np.zeros(0),
            model=terms.initial_model(layout, config),
            representatives=np.zeros((SLOT_COUNT, layout.width), np.float32),
            weights=np.zeros(SLOT_COUNT, np.float32),
            idle=np.full(SLOT_COUNT, EMPTY, np.int32),
            rng_state=seed % 2**STATE_BITS,
            in_play=float(config.usual_in_play),
        )
        self._refit(context, 1)
        if prior is None and len(founders):
            prior = Prior(terms.favouring(layout, founders, config), 1.0)
        if prior is not None:
            estimates = self.model[MEAN, : len(prior.coefficients)]
            estimates += prior.confidence * (prior.coefficients - estimates)
            regression.update_prior(design_of(layout), self.model, _CONVERGED, config.packed)
            strength = config.founder_strength if len(founders) else config.shared_strength
            self.prior_strength += strength * prior.confidence
            self._refit(context, 1)
        if len(founders):
            self._fill_roulette(layout, founders, np.ones(len(founders)))
        elif prior is None:
            self._add_candidates(context, SLOT_COUNT)
            self.weights[:] = (self.weights > 0) / np.count_nonzero(self.weights)
        else:
            # The first candidate takes all weight, and the cap then forces wild ones on the next
            # few. It takes many more to outweigh both.
            self._add_candidates(context, 4 * SLOT_COUNT)
        return self

    def breed(self, context: Context, count: int, seed: int) -> Offspring:
        layout, config, _, _ = context
        children, odds = np.empty((count, layout.width), np.float32), np.empty(count, np.float32)
        slots = self.representatives, self.weights, self.idle
        step, state = config.mutation_step / self.prior_strength, seed % 2**STATE_BITS
        sampling.breed(
            design_of(layout), self.model, *slots, children, odds, step, state, config.packed
        )
        return Offspring(children, odds)

    def learn(self, context: Context, scored: Agents) -> None:
        design, config, count = design_of(context.layout), context.config, len(scored)
        self._track_turnover(context, scored)
        self.prior_strength = 1 + (self.prior_strength - 1) * config.strength_decay**count
        scale = self._memory_scale(context)
        size = max(min(round(scale) * config.window_step, config.max_window), len(self.fitness))
        self.codes, self.fitness = window.prepend(
            design, self.codes, self.fitness, scored.rows, scored.genomes, size
        )
        if kept := self._refit(context, min(count, config.max_passes)):
            # The player has changed. Relevance stays: new habits tend to turn on the same genes.
            self.codes, self.fitness = self.codes[:, :kept].copy(), self.fitness[:kept]
            self.model[[MEAN, PRIOR]], self.prior_strength = 0, 1.0
            self._refit(context, config.max_passes)
        regression.update_prior(design, self.model, min(count, size) / scale, config.packed)
        self._add_candidates(context, min(count * config.candidates_per_death, SLOT_COUNT))

    def roulette(self, context: Context) -> Roulette:
        """`mean_fitness` is the weight: roughly, the chance that this is the best family now."""
        taken, rate = self.idle != EMPTY, context.config.growth_rate
        weights, delta = self.weights[taken].astype(np.float64), rate * self.idle[taken]
        odds = weights + delta
        return Roulette(self.representatives[taken], weights, delta, odds / odds.sum(), rate)

    def inherit(self, context: Context, old: Layout) -> Self:
        layout, config, _, _ = context
        codes = terms.inherit_codes(self.codes, layout, old)
        heir = replace(self, codes=codes, model=terms.initial_model(layout, config))
        new_terms, old_terms, signs = terms.match_terms(layout, old)
        for row, sign in ((MEAN, signs), (PRIOR, signs), (RELEVANCE, 1)):
            heir.model[row, new_terms] = sign * self.model[row, old_terms]
        heir._refit(context, config.max_passes)
        before = self.roulette(context)
        heir._fill_roulette(layout, layout.inherit(before.representatives, old), before.probability)
        return heir

    def coefficients(self, layout: Layout) -> NDArray[np.float32]:
        """Each gene's effect against this player. It comes from ranks alone."""
        return self.model[MEAN, : terms.gene_term_count(layout)].copy()

    def _track_turnover(self, context: Context, scored: Agents) -> None:
        config, spawn_count, count = context.config, context.spawn_count, len(scored)
        if len(self.fitness):
            pace = (spawn_count - self.last_spawn) / count
            self.pace = pace + (self.pace - pace) * (1 - config.pace_rate) ** count
        self.streak = count if spawn_count > self.last_spawn else self.streak + count
        self.wave = max(self.wave * config.wave_decay**count, float(self.streak))
        self.last_spawn = spawn_count
        # A running median of ages: a few stragglers, however old, are not a horde.
        in_play, pace, step = self.in_play, max(self.pace, 1.0), config.in_play_step
        for serial in scored.rows["serial"].tolist():
            if count > in_play or spawn_count - serial > in_play * pace:
                in_play *= step
            else:
                in_play = max(in_play / step, config.usual_in_play)
        self.in_play = in_play

    def _memory_scale(self, context: Context) -> float:
        """How many times longer than usual this population should remember."""
        layout, config, _, _ = context
        genes = max(1.0, layout.gene_count / config.usual_gene_count)
        agents = self.in_play / config.usual_in_play
        return float(genes**config.gene_exponent * agents**config.in_play_exponent)

    def _refit(self, context: Context, pass_count: int) -> int:
        design, config = design_of(context.layout), context.config
        scores = window.rank_scores(self.fitness, self.fitness.argsort(), config.packed)
        state = self.codes, self.model, self.prior_strength, self.wave
        memory = config.memory * self._memory_scale(context)
        return regression.refit(design, *state, scores, memory, pass_count, config.packed)

    def _add_candidates(self, context: Context, count: int) -> None:
        layout, config, _, _ = context
        slots = self.representatives, self.weights, self.idle
        share = config.candidate_weight / self.prior_strength
        has_few = layout.family_count < config.few_families
        cap = float(config.weight_cap_among_few if has_few else config.weight_cap)
        self.rng_state = sampling.add_candidates(
            design_of(layout), self.model, *slots, count, share, cap, self.rng_state, config.packed
        )

    def _fill_roulette(self, layout: Layout, genomes: Genomes, weights: Floats) -> None:
        """Replaces it with the heaviest families, each represented by its first genome."""
        keys = layout.family_keys(genomes)
        totals: defaultdict[bytes, float] = defaultdict(float)
        for key, weight in zip(keys, weights.tolist(), strict=True):
            totals[key] += weight
        self.representatives = np.zeros((SLOT_COUNT, layout.width), np.float32)
        self.weights, self.idle = np.zeros_like(self.weights), np.full_like(self.idle, EMPTY)
        for slot, key in enumerate(sorted(totals, key=lambda key: -totals[key])[:SLOT_COUNT]):
            self.representatives[slot] = genomes[keys.index(key)]
            self.weights[slot], self.idle[slot] = totals[key], 0
        self.weights /= self.weights.sum()
