"""Builds that were made with the released clients play on against today's service."""

import json
from pathlib import Path

from tests.clients.conformance.scene import GAME
from tests.support.replicas import ADMIN_KEY

CALLS = json.loads(Path(__file__).with_name("released").joinpath("calls.json").read_text())


def pair_texts(old, new, key=""):
    """Each old text beside today's, while checking that today's answer has all that the old had."""
    assert type(old) is type(new), key
    if isinstance(old, dict):
        for name, value in old.items():
            yield from pair_texts(value, new[name], name)
    elif isinstance(old, list):
        for items in zip(old, new, strict=True):
            yield from pair_texts(*items, key)
    elif key in ("player", "id", "encounterId"):
        yield old, new
    elif key in ("status", "name", "fitness"):
        assert old == new, key


async def test_the_recorded_calls_of_an_encounter_get_answers_of_the_same_shape(start_replica):
    replica = await start_replica(games=[GAME], keys=[ADMIN_KEY])
    key, ids = (await replica.call("CreatePublicKey"))["public_key"], {}
    for method, request, recorded in CALLS:
        text = json.dumps(request)
        for old, new in ids.items():
            text = text.replace(old, new)
        status, _, body = await replica.post(method, key, json.loads(text))
        assert status == 200, body
        ids |= pair_texts(recorded, answer := json.loads(body))
        key = answer.get("token", key)
    census = await replica.census(ids[CALLS[0][2]["player"]], "wolf")
    assert (census["scored_count"], census["open_count"]) == (1, 0)
