"""A server, the proxy in front of it, and the simulated games that play against them."""

import json
import tempfile
import tomllib
from contextlib import AsyncExitStack
from functools import cache
from pathlib import Path
from unittest.mock import patch

from typer.testing import CliRunner

from evenmatch_service.cli.main import app
from evenmatch_service.engine.insight import histories
from tests.clients.conformance.game import Game
from tests.clients.conformance.proxy import Proxy
from tests.support.replicas import ADMIN_KEY, RefusedError, running

GAME = """
name = "forest"

[species.wolf.traits]
health = { range = [40, 200], integer = true, scale = [0.5, 1.5] }
might = { range = [100, 100], scale = [0, 1] }   # So it is 100 times the level.
tiny = { range = [1e-7, 2e-7] }
element = { choices = ["fire", "ice"] }

[species.wolf.fitness]
damage = 1
kills = 50

[species.medic]
follows = "ally"
traits.might = { range = [100, 100], scale = [0, 1] }
fitness.healed = 1

[director]
ally = true
default_level = 0.4
knobs.wolf_count = { range = [0, 10], integer = true }
knobs.heal = { range = [0, 2.5], follows = "ally" }
"""
UNDIRECTED = GAME.partition("[species.medic]")[0]


def fallback_of(text, files=None):
    """What `evenmatch fallback` writes."""
    return _fallback_of(text, *(files or {}).items())


@cache
def _fallback_of(text, *files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in [("game.toml", text.encode()), *files]:
            Path(folder, name).write_bytes(content)
        arguments = ["fallback", f"{folder}/game.toml", f"--out={folder}/fallback.json"]
        run = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert run.exit_code == 0, run.output
        return Path(folder, "fallback.json").read_text()


FALLBACK = fallback_of(GAME)


class Scene:
    """What it says of a player is what the service has stored, of the one who called last."""

    def __init__(self, core, folder, clock, stack):
        self.core, self._folder, self.clock = core, folder, clock
        self.games, self.proxy, self._serving = [], Proxy(""), None
        # A history is then written as it is read, and never missed while a write is under way.
        stack.enter_context(patch.object(histories, "_INTERVAL_S", 1e6))
        stack.push_async_callback(self._close)

    async def serve(self, text=GAME, keys=(ADMIN_KEY,), **options):
        """Starts the server, or starts it again on the same store."""
        if self._serving:
            await self.stop_serving()
        self._serving = AsyncExitStack()
        url = f"sqlite:///{self._folder / 'store.db'}"
        started = running(url, self.clock, [text], keys, **options)
        self.server = await self._serving.enter_async_context(started)
        self.name = tomllib.loads(text)["name"]
        self.public_key = (await self.call("CreatePublicKey"))["public_key"]
        self.proxy.upstream = self.server.http
        await self.proxy.listen()

    async def stop_serving(self):
        await self.proxy.close()
        await self._serving.aclose()
        self._serving = None

    async def call(self, method, **fields):
        return await self.server.call(method, game=self.name, **fields)

    def launch(self, env=None):
        """A game with no client yet. With an environment, it has a new process of its own."""
        driver = self.core.idle.pop() if self.core.idle and not env else self.core.launch(env)
        self.games.append(game := Game(self, driver))
        game.is_shared = not env
        return game

    def new_storage(self):
        return Path(tempfile.mkdtemp(dir=self._folder), "saved state.json")

    async def start(self, game=None, /, storage=None, **settings):
        """A new device that has not ticked: by default, with a public key and pools of 4."""
        if not self.proxy.port:
            await self.serve()
        url = f"http://127.0.0.1:{self.proxy.port}"
        usual = {"url": url, "game": self.name, "key": self.public_key, "pool_size": 4}
        game = game or self.launch()
        await game.start(usual | settings, storage or self.new_storage())
        return game

    async def start_alone(self, fallback=FALLBACK, game=None, **settings):
        """A new device, with no server."""
        usual = {"url": "", "game": json.loads(fallback)["game"], "fallback": fallback, "seed": 1}
        game = game or self.launch()
        await game.start(usual | settings, self.new_storage())
        return game

    async def login(self, player):
        """The settings of a player who has a token from a back end."""
        if not self.proxy.port:
            await self.serve()
        token = await self.server.token("player", game=self.name, player=player)
        return {"player": player, "key": token}

    @property
    def player(self):
        named = (c.body.get("player") or (c.answer or {}).get("player") for c in self.proxy.calls)
        return [*filter(None, named)][-1]

    async def counted(self, player=None):
        answer = await self._stored("GetPlayer", player=player or self.player)
        return answer["summary"]["counted_encounter_count"] if answer else 0

    async def history(self, player=None):
        """The last 40 encounters."""
        answer = await self._stored("GetPlayerInsight", player=player or self.player)
        return answer.get("encounters", [])

    async def results(self, player=None):
        return [each["result"].removeprefix("RESULT_") for each in await self.history(player)]

    async def scored(self, species="wolf"):
        answer = await self._stored("GetPopulation", species=species, population=self.player)
        return answer.get("scored_count", 0)

    async def recorded(self, species="wolf"):
        """The fate and fitness of the last 32 agents that were scored, sorted."""
        answer = await self._stored("GetPopulationInsight", species=species, population=self.player)
        scored = (each for each in answer.get("agents", []) if "fitness" in each)
        return sorted((each["fate"].removeprefix("FATE_"), each["fitness"]) for each in scored)

    async def _stored(self, method, **fields):
        try:
            return await self.call(method, **fields)
        except RefusedError as error:
            if not str(error).startswith("RECORD_NOT_FOUND"):
                raise
            return {}

    async def _close(self):
        if self.proxy.port:
            await self.proxy.close()
        if self._serving:
            await self._serving.aclose()
        for game in self.games:
            if not game.driver.is_killed:
                await game.do("status")
                await game.settle()
                self.core.idle += [game.driver] * game.is_shared
