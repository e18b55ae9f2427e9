"""Evolution learns as well from a device's batches as from Spawn and Report."""

import asyncio

import numpy as np
import pytest

from evenmatch_service.game.parsing import parse_game
from evenmatch_sim.players.adaptation import studies
from tests.support.synced import Synced


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "batch_size", "least"), [("bowl", 12, 0.55), ("waves", 12, 0.3)])
def test_it_adapts_through_sync(kind, batch_size, least):
    with asyncio.Runner() as runner:

        def synced(player, seed):
            game = parse_game(player.game("adaptive", True).encode(), "bench")
            return Synced(game, seed, runner, batch_size)

        assert np.mean([each.score for each in studies.each_seed(kind, range(10), synced)]) > least
