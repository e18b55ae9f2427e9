"""The package as a user installs it, and its types."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.clients.conformance.scene import fallback_of
from tests.support.games import FOREST_FILE
from tests.support.pages import blocks
from tests.support.processes import require

ROOT = Path(__file__).parents[3]
PACKAGE = ROOT / "clients" / "js"
EXAMPLES = "".join(blocks("js", "clients/js/README.md"))
MISTAKES = """
import type { Brief } from "evenmatch";
declare const fallback: string;
// @ts-expect-error
const brief: Brief = { opponent_level: 1 };
// @ts-expect-error
client.endEncounter(true);
// @ts-expect-error
const health: string = client.nextAgent("wolf").trait("health", 1);
// @ts-expect-error
(await client.beginEncounter()).knob("wolf_count", 1);
"""


def output_of(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def tsc():
    path = PACKAGE / "node_modules" / ".bin" / "tsc"
    return path if path.exists() else require("tsc, from `npm install` in clients/js")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, npm = tmp_path_factory.mktemp("project"), require("npm")
    (folder / "package.json").write_text('{"type": "module"}')
    tarball = output_of(npm, "pack", "--silent", PACKAGE, cwd=folder).strip()
    output_of(npm, "install", "--offline", "--no-audit", tarball, cwd=folder)
    return folder


def test_the_sources_check_strictly_and_fit_their_declarations(tsc):
    assert output_of(tsc, cwd=PACKAGE) == ""


@pytest.mark.parametrize("module", ["nodenext", "preserve"])
def test_the_examples_are_strict_typescript_for_node_and_for_a_bundler(tsc, project, module):
    (project / "game.ts").write_text(EXAMPLES + MISTAKES)
    options = ["--strict", "--noEmit", "--target", "es2022", "--module", module]
    output_of(tsc, *options, "game.ts", cwd=project)


def test_the_examples_run(project, start_server):
    game = FOREST_FILE.read_text().replace("[species.wolf]", "[species.wolf]\ncost = 1")
    (project / "forest.toml").write_text(game)
    server = start_server(None, games=[project / "forest.toml"])
    settings = f'{{ url: "http://{server.http}", waitS: 100, game: "forest"'
    script = f"const fallback = {json.dumps(fallback_of(game))};\n"
    (project / "game.js").write_text(script + EXAMPLES.replace('{ game: "forest"', settings))
    printed = output_of(require("node"), "game.js", cwd=project, env={"HOME": str(project)})
    wolf, *rest = printed.splitlines()
    assert re.fullmatch(r"A wolf of \w+ with \d+ health \(service\)", wolf)
    assert rest == ["fallback", "wolf", "6", "service"]


def test_the_package_brings_its_licence_and_nothing_else(project):
    assert [path.name for path in project.glob("node_modules/[!.]*")] == ["evenmatch"]
    licence = project / "node_modules" / "evenmatch" / "LICENSE"
    assert licence.read_text() == (ROOT / "LICENSE").read_text()
