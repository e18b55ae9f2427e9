"""With the same seed and the same calls, every core gives the same numbers."""

import json

import pytest

from tests.clients.conformance.vectors import FILE, see


@pytest.mark.parametrize("session", json.loads(FILE.read_text()), ids=lambda each: each["name"])
async def test_a_recorded_session_plays_the_same(scene, session):
    game = await scene.start_alone(json.dumps(session["fallback"]), seed=session["seed"])
    for index, (*move, seen) in enumerate(session["moves"]):
        assert await see(game, *move) == pytest.approx(seen, abs=2e-7), (index, move)
    assert game.log == []
