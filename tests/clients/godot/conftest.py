import asyncio
import os
import re
from contextlib import AsyncExitStack
from textwrap import dedent

import pytest

from tests.clients.conformance.scene import Scene
from tests.clients.godot import project

MAIN_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"""
PATIENT = {"wait_s": 100, "timeout_s": 100, "pool_size": 4}
AUTOLOADS = {
    "autoload/Patience": "*res://patience.gd",
    "autoload/Evenmatch": "*res://addons/evenmatch/autoload.gd",
}
PATIENCE = """extends Node
func _init() -> void:
\tEvenmatchClient._Transport.drain_s = 60.0  # A loaded machine must not lose the race.
"""


class Godot:
    """Runs small games against a server."""

    def __init__(self, scene, folder):
        self.scene, self._folder, self._count = scene, folder, 0

    def game(self, source, files=None, **settings):
        """A new folder, with the files and project settings of a game whose main scene is given."""
        self._count += 1
        url = f"http://127.0.0.1:{self.scene.proxy.port}"
        usual = {"game": "forest", "url": url, "key": self.scene.public_key} | PATIENT
        named = {
            key if "/" in key else f"evenmatch/client/{key}": value
            for key, value in (usual | settings).items()
            if value is not None
        }
        main = "extends Node\n" + dedent(source).replace("    ", "\t")
        return (
            self._folder / f"project-{self._count}",
            {"main.gd": main, "main.tscn": MAIN_SCENE, **(files or {})},
            {"application/run/main_scene": "res://main.tscn"} | named,
        )

    async def run(self, source, files=None, **settings):
        folder, files, settings = self.game(source, files, **settings)
        files["patience.gd"] = PATIENCE
        return await self.execute(project.lay_out(folder, files, AUTOLOADS | settings))

    async def execute(self, command):
        """Gives what it printed after `>`. It must end well, with no error."""
        process = await asyncio.create_subprocess_exec(
            *command,
            env=os.environ | project.environment(self._folder),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            output = (await asyncio.wait_for(process.communicate(), 120))[0].decode()
        finally:
            if process.returncode is None:
                process.kill()
        assert not re.search("ERROR|leaked", output), output
        assert process.returncode == 0, output
        self.output, self.warnings = output, re.findall(r"Evenmatch: (.*)", output)
        return re.findall(r"^>(.*)", output, re.MULTILINE)


@pytest.fixture
async def godot(tmp_path, clock):
    async with AsyncExitStack() as stack:
        scene = Scene(None, tmp_path, clock, stack)
        await scene.serve(project.FOREST)
        yield Godot(scene, tmp_path)
