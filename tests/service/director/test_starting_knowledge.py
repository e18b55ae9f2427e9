"""What a game has learned can be saved, and is checked when another starts from it."""

import json
import math

import numpy as np
import pytest

from evenmatch_service.director.config import DEFAULT_CONFIG as CONFIG
from evenmatch_service.director.exchange import StartingKnowledge, export_knowledge
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.parameters import NAMES
from tests.support.directors import play_contents


def test_knowledge_survives_json(learned, rng):
    play_contents(learned, {"cave": -1, "boss": 1}, rng, player_count=5, round_count=20)
    exported = export_knowledge(learned.model().knowledge, {"boss": learned.content("boss")})
    start = StartingKnowledge(json.loads(json.dumps(exported)), CONFIG)
    assert export_knowledge(start.knowledge(), {"boss": start.content("boss")}) == exported


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("format_version", 3),
        ("parameters", None),
        ("parameters", dict.fromkeys(NAMES, math.nan)),
        ("parameters", dict.fromkeys(NAMES, "steep")),
        ("covariance", [[1.0], []]),
        ("covariance", (-np.eye(len(NAMES))).tolist()),
        ("win_margins", [2.0]),
        ("loss_margins", 0.5),
        ("player_count", -1),
        ("player_count", 2.5),
        ("content_mix", [1.0]),
        ("content_mix", [[1, -1.0, 0, 1, 0]]),
        ("content_mix", [[1, 1e300, 0, 1, 0]]),
        ("content_mix", [[tag, 1, 0, 1, 0] for tag in range(65)]),
        ("margin_chances", [0.3, 1.0]),
        ("contents", ["boss"]),
        ("contents", {"boss": [1.0]}),
        ("contents", {"boss": [1.0, -1.0, 0, 0, 0]}),
        ("contents", {"boss": [math.inf, 1.0, 0, 0, 0]}),
    ],
)
def test_bad_knowledge_is_refused_by_name(key, value):
    with pytest.raises(ValueError, match=key):
        StartingKnowledge(export_knowledge(Knowledge.new(CONFIG), {}) | {key: value}, CONFIG)
