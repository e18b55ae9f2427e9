"""A game's knowledge, in the form that encounters read it."""

import math

from evenmatch_service.director import mix
from evenmatch_service.director import parameters as at
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.curve import Curve
from evenmatch_service.director.knowledge import Knowledge


class Model:
    """Make a new one after each fold. Many encounters can share it."""

    def __init__(self, knowledge: Knowledge, config: DirectorConfig) -> None:
        self.config = config
        self.knowledge = knowledge
        self.parameters = parameters = knowledge.parameters
        self.curve = Curve(parameters)
        self.slope = math.exp(parameters[at.LOG_SLOPE])
        """Logits of win chance between opponent levels 0 and 1."""
        self.drift_sd = math.exp(parameters[at.LOG_DRIFT_SD])
        self.newcomer_mean = parameters[at.NEWCOMER_MEAN]
        self.newcomer_sd = math.exp(parameters[at.LOG_NEWCOMER_SD])
        self.practice_gain = parameters[at.PRACTICE_GAIN]
        self.content_sd = math.exp(parameters[at.LOG_CONTENT_SD])
        self.offset_sd = math.exp(parameters[at.LOG_OFFSET_SD])
        self.ally_weight = parameters[at.ALLY_WEIGHT]
        """The worth of the ally's whole range, as a multiple of the opponent's."""
        self.margin_trust = parameters[at.MARGIN_TRUST]
        self.first_try_cost = parameters[at.FIRST_TRY_COST]
        self.effects = knowledge.effects.shrunk(config)
        self.shares = mix.shares(knowledge.mix, knowledge.named_share)
        self.mix_bands = mix.bands(knowledge.mix, self.shares, self.first_try_cost)
