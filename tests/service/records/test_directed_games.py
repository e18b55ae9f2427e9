"""Games that the grid director ran go on where they left off.

The file is fixed. The released code wrote it, from simulated players: each game's records of format
2, the levels that it would have given next, open encounters, and one knowledge file of version 1.
"""

import base64
import gzip
import json
from pathlib import Path

import pytest

from evenmatch_client import Result, Status
from evenmatch_service.engine.games.sources import define
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.game.parsing import GameFileError, parse_game
from evenmatch_service.local import LocalClient
from evenmatch_service.store.contract import Key, Snapshot, Write

FILE = Path(__file__).with_name("format_2") / "directed.json.gz"
GAMES = json.loads(gzip.decompress(FILE.read_bytes()))


def opened(game):
    client = LocalClient(parse_game(game["game"].encode(), "duel.toml"), 0)
    writes = [
        Write(Key("duel", *key), None, Snapshot.new(base64.b64decode(data)))
        for *key, data in game["records"]
    ]
    client.run(client.engine.store.commit(writes))
    return client


def count_of(client, player):
    name = PlayerName("duel", player)
    return client.run(client.engine.controls.player(name)).skill.encounter_count


def started_from(document):
    text = GAMES["equalise"]["game"] + '\nknowledge = "k.json"'
    return define(text.encode(), "duel.toml", lambda _: json.dumps(document).encode())


@pytest.mark.parametrize("name", GAMES)
def test_each_players_next_levels_are_what_they_would_have_been(name):
    for expected in GAMES[name]["next"]:
        if expected["kind"] != "newcomer":
            met = opened(GAMES[name]).begin_encounter(
                expected["player"], content=expected["content"]
            )
            levels = expected["opponent_level"], expected["ally_level"]
            assert (met.opponent_level, met.ally_level) == pytest.approx(levels, abs=0.05), expected


@pytest.mark.parametrize("name", GAMES)
def test_open_encounters_can_be_ended_and_older_ones_are_not_presumed_lost(name):
    client = opened(GAMES[name])
    for player, encounter_id in GAMES[name]["open"].items():
        before = count_of(client, player)
        assert client.end_encounter(player, encounter_id, Result.WON).status is Status.RECORDED
        client.begin_encounter(player)
        assert count_of(client, player) == before + 1


def test_a_knowledge_file_of_version_1_gives_a_newcomer_the_same_levels():
    game = GAMES["equalise"]
    for expected in game["next"][-3:]:
        client = LocalClient(started_from(game["file"]), 0)
        met = client.begin_encounter("newcomer", content=expected["content"])
        assert met.opponent_level == pytest.approx(expected["opponent_level"], abs=0.05)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("parameters", {"log_slope": 2}),
        ("covariance", [[1.0]]),
        ("content_mix", [0.0] * 25),
        ("content_mix", [1e300] * 25),
        ("contents", {"boss": [1.0, -1.0]}),
    ],
)
def test_a_bad_knowledge_file_of_version_1_is_refused_by_name(key, value):
    with pytest.raises(GameFileError, match=key):
        started_from(GAMES["equalise"]["file"] | {key: value})
