"""Drives a pure population, with no store or network."""

from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.evolution.population import Population


class Pen:
    def __init__(self, species, seed=0, secret=b"secret"):
        self.species, self.seed = species, seed
        self.population = Population.create(species, secret, seed)

    def spawn(self, count=1, level=None, nonce=7):
        offspring = self.population.breed(count, self.seed)
        return self.population.open(self.species, offspring, level, request=0, nonce=nonce)

    def report(self, *outcomes):
        return self.population.report(self.species, outcomes).receipts

    def summary(self):
        return self.population.summary(self.species)

    def families(self):
        return {family.representative.family: family for family in self.summary().families}


def died(agent, score=0.0):
    return Outcome(agent.id, Fate.DIED, [("score", score)])


def progress(agent, score, sequence=0):
    return Outcome(agent.id, Fate.ALIVE, [("score", score)], sequence)
