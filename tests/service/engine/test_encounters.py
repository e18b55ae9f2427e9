import asyncio
import json

import numpy as np
import pytest

from evenmatch_service.director.encounter import Brief, EndRequest, Result
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.learning import LARGEST_BATCH
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.ids import Status
from evenmatch_service.local import LocalClient
from evenmatch_service.records import registry
from evenmatch_service.store.contract import NOBODY, Key, Snapshot, Write
from tests.support.directors import directed_game, director_of, play_round

PLAYER = PlayerName("duel", "player-1")
KNOWLEDGE = Key("duel", NOBODY, "knowledge", "")


def replica(store, settings="ally = true", seed=1):
    return Engine(directed_game(settings), store=store, seed=seed).encounters


async def play(encounters, result, name=PLAYER, content=""):
    begun = await encounters.begin(name, Brief(content))
    await encounters.end(name, EndRequest(begun.encounter_id, result, 0.4))
    await encounters._records.drain()
    return begun.encounter._replace(nonce=0)


async def test_a_repeat_gets_the_first_answer_though_the_player_has_moved_on(store):
    first = await replica(store).begin(PLAYER, Brief("boss", 0.6), "r")
    await play(replica(store), Result.LOST)
    again = await replica(store, seed=2).begin(PLAYER, Brief("boss", 0.6), "r")
    assert again == first


@pytest.mark.parametrize("field", Brief._fields)
async def test_a_request_id_with_other_arguments_is_refused(store, field):
    settings = "ally = true\nconditions.gear.range = [0, 1]"
    other = {"content": "x", "conditions": {"gear": 1}, "teammates": ["x"]}.get(field, 0.5)
    await replica(store, settings).begin(PLAYER, Brief(), "r")
    with pytest.raises(RefusalError, match=field) as caught:
        await replica(store, settings).begin(PLAYER, Brief(**{field: other}), "r")
    assert caught.value.reason is Reason.REQUEST_ID_REUSED


async def test_only_a_recorded_ending_changes_anything(store):
    encounters, stranger = replica(store), PLAYER._replace(player="stranger")
    closed, still_open = [(await encounters.begin(PLAYER, Brief())).encounter_id for _ in range(2)]
    await encounters.end(PLAYER, EndRequest(closed, Result.WON))
    await encounters._records.drain()
    keys = [PLAYER.key, stranger.key, KNOWLEDGE]
    before = await store.load(keys)
    for name, ending, status in [
        (PLAYER, EndRequest(closed, Result.LOST), Status.ALREADY_CLOSED),
        (PLAYER, EndRequest("0-nonsense", Result.LOST), Status.UNKNOWN_ID),
        (stranger, EndRequest(still_open, Result.LOST), Status.UNKNOWN_ID),
        (PLAYER, EndRequest(still_open, None), Status.INVALID),
        (PLAYER, EndRequest(still_open, Result.WON, 1.5), Status.INVALID),
        (PLAYER, EndRequest(still_open, Result.WON, float("nan")), Status.INVALID),
    ]:
        assert (await encounters.end(name, ending)).status is status
    await encounters._records.drain()
    assert await store.load(keys) == before
    assert (
        await encounters.end(PLAYER, EndRequest(still_open, Result.WON))
    ).status is Status.RECORDED


async def test_the_same_seed_and_calls_give_the_same_levels_across_restarts(store):
    in_memory, rng = LocalClient(directed_game("ally = true"), seed=1), np.random.default_rng(0)
    for turn in range(40):
        name, content = PLAYER._replace(player=f"p{turn % 3}"), ["", "a", "b"][rng.integers(3)]
        result = Result(rng.integers(1, 5))
        stored = await play(replica(store), result, name, content)
        expected = in_memory.begin_encounter(name.player, content=content)
        in_memory.end_encounter(name.player, expected.id, result, margin=0.4)
        assert stored[6:9] == (expected.opponent_level, expected.ally_level, expected.win_chance)


async def test_records_are_small_and_what_is_shared_names_no_player(store):
    encounters = replica(store)
    for turn in range(150):
        await play(encounters, Result.WON if turn % 3 else Result.LOST, content="boss")
    content = KNOWLEDGE._replace(kind="content", name="boss")
    player, *shared = (
        snapshot.data for snapshot in await store.load([PLAYER.key, KNOWLEDGE, content])
    )
    assert len(player) < 2048
    assert len(shared[0]) < 5000
    assert len(shared[1]) < 320
    assert all(b"player-1" not in data for data in shared)


async def test_damaged_knowledge_is_left_alone_and_stops_no_call(store):
    damaged = Snapshot.new(b"\x01 damaged")
    await store.commit([Write(KNOWLEDGE, None, damaged)])
    first, second = [await play(replica(store, ""), Result.LOST) for _ in range(2)]
    assert second.opponent_level < first.opponent_level
    assert await store.load([KNOWLEDGE]) == [damaged]


async def test_an_encounter_outlives_an_edit_that_adds_an_ally(store):
    begun = await replica(store, "").begin(PLAYER, Brief())
    edited = replica(store, "ally = true\nmax_step = 0.1")
    assert (await edited.end(PLAYER, EndRequest(begun.encounter_id, Result.WON))).lesson
    assert 0 < (await edited.begin(PLAYER, Brief())).encounter.ally_level < 1


def test_a_mature_game_folds_by_count_and_flushes_the_rest():
    director, rng = director_of(), np.random.default_rng(0)
    play_round(director, "p", 0.5, rng)
    knowledge = director.model().knowledge
    knowledge.lesson_count = 10**6
    for _ in range(LARGEST_BATCH - 1):
        play_round(director, "p", 0.5, rng)
    assert knowledge.lesson_count == 10**6
    for _ in range(3):
        play_round(director, "p", 0.5, rng)
    assert knowledge.lesson_count == 10**6 + LARGEST_BATCH
    assert director.model().knowledge.lesson_count == 10**6 + LARGEST_BATCH + 2


def test_ten_thousand_contents_each_keep_their_own_difficulty():
    director = director_of()
    for n in range(10_000):
        encounter = director.begin_encounter(f"p{n % 500}", content=f"map-{n}")
        director.end_encounter(
            f"p{n % 500}", encounter.id, Result.WON if n // 500 % 3 else Result.LOST
        )
    lost, won = (director.content(f"map-{n}").rating.estimate for n in (0, 500))
    assert lost > 0 > won
    assert all(director.content(f"map-{n}").rating.precision > 0 for n in range(10_000))


def test_a_game_can_start_from_exported_knowledge():
    taught, rng = director_of(), np.random.default_rng(0)
    for turn in range(1200):
        content = ["easy", "hard"][rng.integers(2)]
        play_round(taught, f"p{turn % 30}", 0.9 - 0.2 * (content == "hard"), rng, content=content)
    contents = {name: taught.content(name) for name in ("easy", "hard")}
    file = json.dumps(export_knowledge(taught.model().knowledge, contents)).encode()
    game = parse_game(b'name = "new"\ndirector.knowledge = "k.json"', "", {"k.json": file}.get)

    for content in contents:
        expected = taught.begin_encounter("newcomer", content=content)
        found = LocalClient(game, seed=0).begin_encounter("newcomer", content=content)
        assert found.opponent_level == pytest.approx(expected.opponent_level, abs=1e-3)
        assert found.win_chance == pytest.approx(expected.win_chance, abs=1e-3)
    assert found.opponent_level > director_of().begin_encounter("newcomer").opponent_level + 0.15


async def test_anonymous_players_follow_the_others_at_once(start_replica, monkeypatch):
    monkeypatch.setattr("evenmatch_service.engine.play.learning.FRESH_S", 1e9)
    running = await start_replica()
    anonymous = running.engine.learners.of("forest", anonymous=True)
    first = await anonymous.model()
    for n in range(5):
        await running.play("WON", f"player {n}")
    known = await running.engine.learners.of("forest").model()
    assert known.parameters != first.parameters
    assert (await anonymous.model()).parameters == known.parameters


def test_a_mature_game_learns_a_new_content_as_it_is_played():
    director = director_of()
    play_round(director, "p", 0.5, np.random.default_rng(0))
    director.model().knowledge.lesson_count = 10**6
    chances = []
    for n in range(20):
        met = director.begin_encounter(f"p{n}", content="boss")
        director.end_encounter(f"p{n}", met.id, Result.LOST)
        chances.append(met.win_chance)
    assert chances[-1] < chances[0] - 0.2


async def test_lessons_that_wait_too_long_are_handed_over(start_replica, monkeypatch):
    for module in ("learning", "learners"):
        monkeypatch.setattr(f"evenmatch_service.engine.play.{module}.LONGEST_WAIT_S", 0.2)
    monkeypatch.setattr("evenmatch_service.engine.play.learning._LESSONS_PER_STEP", 0.01)
    running = await start_replica()
    for _ in range(5):
        await running.play("WON")

    async def stored_count():
        (snapshot,) = await running.store.load([KNOWLEDGE._replace(game="forest")])
        return registry.KNOWLEDGE.decode(snapshot.data).state.lesson_count if snapshot else 0

    async with asyncio.timeout(10):
        while await stored_count() < 5:
            await asyncio.sleep(0.05)
