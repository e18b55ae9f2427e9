"""Runs each public method of CoreChecks.cs and Scenarios.cs in a process of its own."""

import json
import re

import pytest

from tests.clients.conformance.scene import fallback_of
from tests.clients.unity.mono import ADAPTER, CORE, HERE, PACKAGE, ROOT, compiled, run
from tests.support.pages import blocks
from tests.support.processes import Server, require


def methods(name):
    return re.findall(r"^    public static void (\w+)\(\)", (HERE / name).read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the README's forest game, with a cost for waves, and its fallback file."""
    made = tmp_path_factory.mktemp("unity")
    game = blocks("toml", "README.md")[0]
    game = game.replace("[species.wolf]\n", "[species.wolf]\ncost = 2\n")
    (made / "forest.toml").write_text(game)
    (made / "fallback.json").write_text(fallback_of(game))
    return made


@pytest.fixture(scope="module")
def checks(folder):
    return compiled(folder / "checks.exe", [*CORE, HERE / "CoreChecks.cs"])


@pytest.fixture(scope="module")
def scenarios(folder):
    """Divided into assemblies as in Unity, so that a game sees only what is public, and the
    adapter only the engine modules that the manifest asks for."""
    imitation = [HERE / name for name in ("UnityEngine.cs", "Engine.cs", "Http.cs")]
    engine = compiled(folder / "UnityEngine.dll", imitation)
    core = compiled(folder / "Evenmatch.Core.dll", CORE)
    modules = {
        f"com.unity.modules.{path.stem}": compiled(folder / f"{path.stem}.dll", [path], [engine])
        for path in (HERE / "modules").glob("*.cs")
    }
    needed = json.loads((PACKAGE / "package.json").read_text())["dependencies"]
    references = [engine, core, *(modules[name] for name in needed)]
    adapter = compiled(folder / "Evenmatch.Unity.dll", ADAPTER, references)
    sources = [HERE / "Scenarios.cs", *(PACKAGE / "Samples~").rglob("*.cs")]
    for number, code in enumerate(blocks("csharp", "clients/unity/README.md")):
        sources.append(folder / f"readme{number}.cs")
        sources[-1].write_text(code)
    return compiled(folder / "scenarios.exe", sources, [engine, core, adapter, *modules.values()])


@pytest.fixture(scope="module")
def server(folder):
    started = Server(folder, None, games=[folder / "forest.toml"])
    yield started
    started.kill()


@pytest.mark.parametrize("name", methods("CoreChecks.cs"))
def test_the_core(name, checks, folder):
    run([require("mono"), checks, name, folder / "fallback.json", ROOT / "clients"])


@pytest.mark.parametrize("name", methods("Scenarios.cs"))
def test_the_adapter(name, scenarios, server, folder, tmp_path):
    url = f"http://{server.http}"
    run([require("mono"), scenarios, name, url, tmp_path, folder / "fallback.json"])
