from dataclasses import replace

import pytest

from evenmatch_client import Client, Fate, Outcome
from evenmatch_service.local import LocalClient
from tests.support.games import FOREST


@pytest.mark.parametrize("species", FOREST.species)
def test_the_stand_in_answers_as_a_server_does(start_server, species):
    def play(evolution):
        seen = []
        for player in "abcde":
            for turn in range(8):
                agents = evolution.spawn(species, player, count=20, level=turn / 8)
                outcomes = [
                    Outcome(a.id, Fate.DIED, {"score": next(iter(a.traits.values()))})
                    for a in agents[1:]
                ]
                receipts = evolution.report(species, player, outcomes)
                seen += [replace(agent, id="") for agent in agents]
                seen += [replace(receipt, agent_id="") for receipt in receipts]
            seen.append(evolution.get_population(species, player))
        return seen

    with Client("forest", start_server(None, "--seed=3").grpc, timeout_s=60) as client:
        assert play(LocalClient(FOREST, seed=3)) == play(client)
