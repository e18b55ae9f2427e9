"""The drill: back up, lose data, play in the gap, restore, and find every player."""

import asyncio
import os
import subprocess
from contextlib import AsyncExitStack

import pytest

from evenmatch_service.records import registry
from tests.support.games import aiming_at
from tests.support.processes import EVENMATCH, until
from tests.support.replicas import ADMIN_KEY, RefusedError, running, target_of

pytestmark = pytest.mark.slow


class Drill:
    """A replica on Redis, with anonymous players who have each won twice."""

    def __init__(self, url, clock, file):
        self._url, self._clock, self.file = url, clock, file
        self._stack = AsyncExitStack()

    async def start(self, **options):
        self.replica = await self._stack.enter_async_context(
            running(self._url, self._clock, **{"keys": [ADMIN_KEY]} | options)
        )

    async def stop(self):
        await self._stack.aclose()

    async def populate(self, count=12):
        self.public_key = (await self.replica.call("CreatePublicKey"))["public_key"]
        self.players = [await self.newcomer() for _ in range(count)]

    async def newcomer(self):
        player = await self.replica.call("SignIn", self.public_key)
        for _ in range(2):
            await self.win(player)
        return player

    async def win(self, player):
        await self.replica.play("WON", player["player"], player["token"])

    async def encounter_count(self, player):
        again = await self.replica.call("SignIn", player["player_key"])
        assert again["player"] == player["player"]
        summary = (await self.replica.call("GetPlayer", player=player["player"]))["summary"]
        return summary["counted_encounter_count"]

    async def command(self, *arguments):
        """The exit code and what it complained of."""
        result = await asyncio.to_thread(
            subprocess.run,
            [*EVENMATCH, *arguments, f"--server={self.replica.grpc}"],
            env=os.environ | {"EVENMATCH_KEY": ADMIN_KEY},
            capture_output=True,
            text=True,
        )
        return result.returncode, " ".join(result.stderr.split())

    async def back_up(self):
        assert await self.command("export", "forest", self.file) == (0, "")
        self._backup = self.file.read_bytes()

    async def assert_file_is_kept(self, *flags):
        for _ in range(2):
            code, complaint = await self.command("export", "forest", self.file, *flags)
            assert (code, "has lost data" in complaint) == (1, True)
            assert self.file.read_bytes() == self._backup

    async def assert_plays_on(self, lost_player):
        again = await self.replica.call("SignIn", lost_player["player_key"])
        assert again["player"] == lost_player["player"]
        await self.win(again)

    async def assert_is_told_to_wait(self, player_key):
        status, headers, _ = await self.replica.post("SignIn", player_key, {"game": "forest"})
        assert (status, headers["evenmatch-reason"]) == (503, "STORE_LOST_DATA")

    def shows(self, value):
        line = f'evenmatch_data_lost{{game="forest"}} {value}.0'
        return line.encode() in self.replica.replica.metrics.page()


@pytest.fixture
async def drill(request, clock, tmp_path):
    store = request.getfixturevalue(getattr(request, "param", "redis_server"))
    drill = Drill(store.url, clock, tmp_path / "forest.export")
    await drill.start()
    await drill.populate()
    yield drill
    await drill.stop()


@pytest.mark.parametrize("flags", [(), ("--replace",)])
async def test_a_running_replica_notices_and_everyone_comes_back(drill, redis_server, flags):
    leaked = (await drill.replica.call("CreatePublicKey"))["public_key"]
    await drill.back_up()
    await drill.replica.call("DeletePublicKey", public_key=leaked)
    await drill.replica.call("PutGame", text=aiming_at(0.6))
    assert drill.shows(0)
    redis_server.client.flushall()
    before_any_poll = await drill.replica.post(
        "SignIn", drill.players[0]["player_key"], {"game": "forest"}
    )
    assert before_any_poll[0] in (200, 503)
    await until(lambda: drill.shows(1), "the metric")
    await drill.win(drill.players[0])

    await drill.stop()
    await drill.start()
    assert (drill.shows(1), target_of(drill.replica)) == (True, 0.6)
    assert "loss_time" in (await drill.replica.call("ListGames"))["games"][0]
    await drill.assert_plays_on(drill.players[1])
    await drill.assert_file_is_kept()
    assert (await drill.command("export", "forest", drill.file.with_name("new")))[0] == 1
    for use_defaults in (True, False):
        await drill.replica.call("SwitchGame", use_defaults=use_defaults)
    everyone = [*drill.players, await drill.newcomer()]

    assert await drill.command("import", drill.file, *flags) == (0, "")
    assert [await drill.encounter_count(player) for player in everyone] == [2] * 13
    assert (await drill.replica.call("ListPublicKeys"))["anonymous_player_count"] == 13
    assert (drill.shows(0), target_of(drill.replica)) == (True, 0.6)
    with pytest.raises(RefusedError, match="KEY_INVALID"):
        await drill.replica.call("SignIn", leaked)
    await drill.back_up()
    await drill.replica.call("DeletePlayer", player=everyone[0]["player"])
    await drill.replica.call("ResetPlayer", player=everyone[1]["player"])
    await drill.back_up()
    with pytest.raises(RefusedError, match="PLAYER_KEY_UNKNOWN"):
        await drill.encounter_count(everyone[0])


async def test_a_store_that_was_emptied_while_no_replica_ran(drill, redis_server):
    await drill.back_up()
    await drill.stop()
    redis_server.client.flushall()
    await drill.start(games=())
    await drill.assert_is_told_to_wait(drill.players[0]["player_key"])
    await drill.stop()
    await drill.start()
    before, old_public_key = drill.players, drill.public_key
    await drill.populate(1)
    await drill.assert_file_is_kept()
    for key in (before[0]["player_key"], "em_player_" + "0123456789" * 4):  # As of format 2.
        await drill.assert_is_told_to_wait(key)

    assert "--restore" in (await drill.command("import", drill.file))[1]
    assert await drill.command("import", drill.file, "--restore") == (0, "")
    assert [await drill.encounter_count(p) for p in (*before, *drill.players)] == [2] * 13
    for public_key in (old_public_key, drill.public_key):
        assert await drill.replica.call("SignIn", public_key)
    await drill.back_up()


@pytest.mark.parametrize("restarts", [False, True])
async def test_a_store_that_goes_back_to_before_the_export(drill, redis_server, restarts):
    client = redis_server.client
    snapshot = {key: client.get(key) for key in client.keys("evenmatch:{*")}
    late = await drill.newcomer()
    await drill.back_up()
    await (drill.stop() if restarts else drill.replica.call("ListGames"))
    client.pipeline().flushall().mset(snapshot).execute()
    await (drill.start() if restarts else until(lambda: drill.shows(1), "the metric"))
    await drill.replica.call("ListGames")
    await drill.assert_file_is_kept(f"--store={redis_server.url}")
    await drill.assert_plays_on(late)
    await drill.assert_file_is_kept()
    assert await drill.command("import", drill.file, "--restore") == (0, "")
    assert await drill.encounter_count(late) == 2


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("drill", ["redis_cluster"], indirect=True)
async def test_one_emptied_shard_is_restored_and_the_others_keep_their_news(
    drill, redis_cluster, restarts
):
    await drill.populate(40)
    await drill.back_up()
    for player in drill.players:
        await drill.win(player)
    keys = [registry.IDENTITY.key("forest", player["player"]) for player in drill.players]
    nodes = list(map(redis_cluster.node_of, keys))
    spared = redis_cluster.node_of(registry.SETTINGS.key("forest"))
    emptied = next(node for node in nodes if node is not spared)
    if restarts:
        await drill.stop()
    emptied.client.flushall()
    if restarts:
        await drill.start()
    await drill.assert_plays_on(drill.players[nodes.index(emptied)])
    await drill.assert_file_is_kept()
    assert drill.shows(1)
    assert await drill.command("import", drill.file) == (0, "")
    counts = [await drill.encounter_count(player) for player in drill.players]
    assert counts == [2 if node is emptied else 3 for node in nodes]


async def test_an_older_export_can_be_followed_by_the_later_one(drill, redis_server):
    await drill.back_up()
    monday = drill.file.rename(drill.file.with_name("monday"))
    late = await drill.newcomer()
    await drill.back_up()
    await drill.replica.call("ListGames")
    redis_server.client.flushall()
    assert "exported again after this file" in (await drill.command("import", monday))[1]
    await drill.assert_file_is_kept()
    assert await drill.command("import", drill.file, "--restore") == (0, "")
    assert await drill.encounter_count(late) == 2


async def test_no_export_replaces_that_of_another_game(drill):
    await drill.back_up()
    await drill.replica.call("PutGame", text='name = "cave"\ndirector = {}')
    code, complaint = await drill.command("export", "cave", drill.file)
    assert (code, 'is an export of game "forest"' in complaint) == (1, True)


async def test_retention_is_not_taken_for_a_loss(drill, clock):
    await drill.back_up()
    clock.now += 2 * 86400
    await drill.replica.engine.sweeper.sweep_if_due(1)
    await drill.back_up()
    await drill.assert_plays_on(drill.players[0])


@pytest.mark.parametrize("restarts", [False, True])
async def test_with_no_export_the_loss_can_be_accepted(drill, redis_server, restarts):
    if restarts:
        await drill.stop()
    redis_server.client.flushall()
    if restarts:
        await drill.start()
    assert await drill.command("games", "accept-loss", "forest", "--yes") == (0, "")
    assert drill.shows(0)
    if restarts:  # The secret that signed the key is gone.
        with pytest.raises(RefusedError, match="PLAYER_KEY_UNKNOWN"):
            await drill.encounter_count(drill.players[0])
    else:
        await drill.assert_plays_on(drill.players[0])
    await drill.back_up()


async def test_a_programmer_who_deletes_their_store_plays_on_as_the_same_player(
    start_replica, tmp_path
):
    first = await (await start_replica()).call("SignIn")
    fresh = await start_replica(f"sqlite:///{tmp_path / 'fresh.db'}")
    assert (await fresh.call("SignIn", first["player_key"]))["player"] == first["player"]
