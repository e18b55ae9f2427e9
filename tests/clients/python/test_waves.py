import asyncio
from dataclasses import replace

import pytest

from evenmatch_client import AsyncClient, Client, EvenmatchError, Fate, Outcome
from evenmatch_service.local import LocalClient
from tests.support.waves import horde_text

COSTS = {"bat": 1, "wolf": 3, "ogre": 5}


def play(client):
    seen = []
    for turn in range(8):
        agents = client.spawn_wave("p", 30 + turn, level=turn / 8)
        assert sum(COSTS[agent.species] for agent in agents) == 30 + turn
        for agent in agents:
            client.report(agent.species, "p", [Outcome(agent.id, Fate.DIED, {"score": 2})])
        seen += [replace(agent, id="") for agent in agents]

    (bat,) = client.spawn("bat", "p")
    (receipt,) = client.report(bat.species, "p", [Outcome(bat.id, Fate.DIED, {"scor": 2})])
    assert receipt.unknown_stat == "scor"
    with pytest.raises(EvenmatchError, match=r"budget 0\.5 buys nothing"):
        client.spawn_wave("p", 0.5)
    return seen


def test_every_client_gets_the_same_waves(start_server, tmp_path):
    (game := tmp_path / "horde.toml").write_text(horde_text(**COSTS))
    address = start_server(None, "--seed=3", games=[game]).grpc

    async def repeat():
        async with AsyncClient("forest", address) as client:
            return await client.spawn_wave("q", 20, level=0.5, request_id="first")

    with Client("forest", address, timeout_s=60) as client:
        assert play(client) == play(LocalClient(game, seed=3))
        assert client.spawn_wave("q", 20, level=0.5, request_id="first") == asyncio.run(repeat())
