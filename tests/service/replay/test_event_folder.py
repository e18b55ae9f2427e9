"""Replay reads the folder of `serve --events` as it is."""

import json
import random
import shutil

import pytest
from typer.testing import CliRunner

from evenmatch_client import Result
from evenmatch_service.cli.main import app
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.event_folder import load_events
from evenmatch_service.replay.prediction import replay_log
from tests.support.devices import Device
from tests.support.event_files import lines_in

TEXT = 'name = "forest"\n[director]\n[director.conditions]\ngear = { range = [0, 10] }\n'
GAME = parse_game(TEXT.encode(), "game.toml")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "events"


@pytest.fixture
def client(folder, clock):
    with LocalClient(GAME, 0, events=folder, clock=clock) as opened:
        yield opened


def play(client, result, player="p", brief=None, **ending):
    begun = client.begin_encounter(player, **brief or {})
    client.end_encounter(player, begun.id, Result[result], **ending)
    return begun


def append(folder, text):
    with next(folder.iterdir()).open("ab") as file:
        file.write(text if isinstance(text, bytes) else json.dumps(text).encode() + b"\n")


def test_replay_predicts_what_the_service_did(folder):
    # Replay's own name and seed, which decide how each player's say in a content is kept.
    client = LocalClient(GAME.model_copy(update={"name": "replay"}), 0, events=folder)
    rng, chances = random.Random(1), []
    for _ in range(150):
        player, *teammates = rng.sample("abcdef", rng.choice([1, 1, 3]))
        brief = {"teammates": teammates, "content": rng.choice(["", "cave", "cave "])}
        brief["conditions"] = rng.choice([{}, {"gear": rng.randrange(10)}])
        brief["opponent_level"] = rng.random()  # As replay gives it.
        result = rng.choice(["WON", "WON", "LOST", "SCORED"])
        ending = {"score" if result == "SCORED" else "margin": rng.random()}
        chances.append(play(client, result, player, brief, **ending).win_chance)
    client.close()
    log = load_events(folder, conditions=GAME.director.conditions)
    assert log.notes == []
    assert list(replay_log(log).win_chances) == pytest.approx(chances, abs=1e-6)
    assert '"gear". Give --game FILE' in load_events(folder).notes[0]


def test_each_ending_counts_as_it_did_in_the_game(client, folder):
    play(client, "QUIT", margin=0.5)
    play(client, "CANCELLED")
    play(client, "LOST", margin=0.25)
    _, won, cancelled = (client.begin_encounter("p", content=c) for c in ("left", "won", "gone"))
    for _ in range(2):
        play(client, "WON")
    client.end_encounter("p", won.id, Result.WON)
    client.end_encounter("p", cancelled.id, Result.CANCELLED)
    assert len(lines_in(folder, "encounter_presumed_lost")) == 3
    log = load_events(folder)
    assert sorted(zip(log.contents, log.won, strict=True)) == [
        *[("", 0), ("", 0), ("", 1), ("", 1)],
        *[("left", 0), ("won", 1)],
    ]
    assert log.margins[:2] == [None, 0.25]


async def test_play_is_in_order_of_time_whatever_its_replica_and_the_off_switch(
    start_replica, folder, clock
):
    replicas = [await start_replica(events=folder) for _ in range(2)]
    for turn in range(1, 5):
        clock.now += 0.125
        await replicas[turn % 2].play("WON", opponent_level=turn / 8)
    (device := Device(replicas[0], clock, player="q")).play("LOST", level=0, age_s=500)
    await device.sync()
    await replicas[0].call("SwitchGame", use_defaults=True)
    clock.now += 1
    await replicas[0].play("WON", opponent_level=1)
    log = load_events(folder)
    assert log.levels == [0, 1 / 8, 2 / 8, 3 / 8, 4 / 8, 1]
    assert log.won == [0, 1, 1, 1, 1, 1]


def test_copies_torn_ends_and_what_is_unknown_are_passed_over(client, folder):
    play(client, "WON")
    (ended,) = lines_in(folder, "encounter_ended")
    append(folder, {"type": "weather", "version": 1, "game": 7, "player": []})
    append(folder, ended | {"id": "new", "encounter": "new", "mood": {"is": "new"}})
    append(folder, '{"type":"encounter_ended","player":"é'.encode()[:-1])
    shutil.copy(next(folder.iterdir()), folder / "copy.jsonl")
    (folder / "empty.jsonl").touch()
    (folder / "old.jsonl.gz").touch()
    log = load_events(folder)
    assert log.won == [1, 1]
    assert ("unfinished" in log.notes[0], '"old.jsonl.gz"' in log.notes[1]) == (True, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "player": {}}, "found format version 2; this release reads up to 1"),
        ({"opponent_level": 7}, r".*<= 1.*opponent_level"),
        ({"player": ""}, "player is required"),
        ({"result": None}, "found no result"),
        (b'{"type": "enc\n', "expected one JSON object a line"),
        (b"x" * (2 << 20), "expected one JSON object a line"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named(client, folder, change, message):
    play(client, "WON")
    append(folder, change if isinstance(change, bytes) else lines_in(folder)[1] | change)
    with pytest.raises(LogError, match=rf"\.jsonl: line 3: {message}"):
        load_events(folder)


def test_reading_stops_at_the_limit_and_says_so(client, folder):
    for result in ("WON", "LOST", "WON"):
        play(client, result)
    log = load_events(folder, max_rounds=2)
    assert (log.won, "at the limit of 2 rounds" in log.notes[0]) == ([1, 0], True)


def test_the_command_asks_which_game(client, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def replay(*options):
        result = CliRunner().invoke(app, ["replay", "events", *options])
        return result.exit_code, result.output

    assert "found no *.jsonl file" in replay()[1]
    play(client, "CANCELLED")
    assert "found no encounter that ended in" in replay()[1]
    for result in ("WON", "LOST", "WON"):
        play(client, result)
    append(folder, lines_in(folder)[-1] | {"game": "desert"})
    (tmp_path / "game.toml").write_text(TEXT)
    assert replay() == (
        1,
        'events: found several games: "desert", "forest". Choose one with --game-name NAME\n',
    )
    assert 'Did you mean "desert"?' in replay("--game-name=dessert")[1]
    assert "do not apply to events" in replay("--column=player=id")[1]
    assert "Replayed 1 round" in replay("--game-name=desert")[1]
    assert "Replayed 3 rounds" in replay("--game=game.toml")[1]
