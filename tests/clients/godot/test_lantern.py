"""The example game: played by bots, and exported and played through its screens."""

import json
import platform
import shutil
from textwrap import dedent, indent

import pytest

from tests.clients.conformance.scene import fallback_of
from tests.clients.godot import project
from tests.clients.godot.test_scripts import STRICT

LANTERN = project.PACKAGE / "lantern"
GAME = (LANTERN / "lantern.toml").read_text()
PLAYTEST = "res://lantern/bots/playtest.tscn"


def copy_of_the_project(tmp_path, settings):
    folder = tmp_path / "lantern"
    shutil.copytree(project.PACKAGE, folder, ignore=shutil.ignore_patterns(".godot"))
    with (folder / "project.godot").open("a") as file:
        for name, value in settings.items():
            section, _, key = name.partition("/")
            file.write(f"[{section}]\n{key}={json.dumps(value)}\n")
    return folder


async def playtest(godot, folder, *trials):
    project.list_classes(folder)
    command = project.command(project.find("godot"), "--path", folder, PLAYTEST)
    return [json.loads(line) for line in await godot.execute([*command, "--", json.dumps(trials)])]


async def run_script(godot, tmp_path, body):
    """Runs the lines as a function, beside the game's classes."""
    folder = copy_of_the_project(tmp_path, {"evenmatch/client/url": ""})
    project.list_classes(folder)
    lines = indent(dedent(body), "    ").replace("    ", "\t")
    (folder / "check.gd").write_text(f"extends SceneTree\nfunc _initialize() -> void:{lines}")
    command = project.command(project.find("godot"), "--path", folder, "-s", "check.gd", "--quit")
    return await godot.execute(command)


def test_the_fallback_file_is_what_the_game_file_gives():
    """If not, run `evenmatch fallback lantern.toml --out fallback.json` in the game's folder."""
    made = fallback_of(GAME, {"knowledge.json": (LANTERN / "knowledge.json").read_bytes()})
    assert json.loads((LANTERN / "fallback.json").read_text()) == json.loads(made)


async def test_bots_play_alike_for_a_seed_and_an_expert_gets_a_higher_level(godot, tmp_path):
    folder = copy_of_the_project(tmp_path, {"evenmatch/client/url": ""})
    trial = {"style": "kiter", "seed": 1, "rounds": 8, "url": ""}
    trials = [trial | {"skill": skill} for skill in ("novice", "novice", "expert")]
    novice, again, expert = await playtest(godot, folder, *trials)
    assert novice == again
    assert expert["rounds"][-1]["level"] > novice["rounds"][-1]["level"] + 0.05
    assert sorted(novice["met"]) == ["golem", "hound", "moth", "wisp"]
    assert godot.warnings == []


async def test_a_server_hears_of_every_round(godot, tmp_path):
    await godot.scene.serve(GAME.replace("knowledge =", "# knowledge ="))
    url = f"http://127.0.0.1:{godot.scene.proxy.port}"
    settings = {"evenmatch/client/url": url, "evenmatch/client/key": godot.scene.public_key}
    folder = copy_of_the_project(tmp_path, settings | {"evenmatch/client/auto_start": False})
    trial = {"skill": "average", "style": "brawler", "seed": 1, "rounds": 3, "url": url}
    (played,) = await playtest(godot, folder, trial)
    scores = [each["score"] for each in await godot.scene.history()]
    assert scores == pytest.approx([each["score"] for each in played["rounds"]], abs=0.01)
    assert godot.warnings == []


async def test_every_script_of_the_game_is_typed(godot, tmp_path):
    folder = copy_of_the_project(tmp_path, STRICT | {"evenmatch/client/url": ""})
    project.list_classes(folder)
    paths = [path.relative_to(folder).as_posix() for path in folder.glob("lantern/**/*.gd")]
    loads = "".join(f'\tload("res://{path}")\n' for path in paths)
    (folder / "load.gd").write_text(f"extends SceneTree\nfunc _initialize() -> void:\n{loads}")
    command = project.command(project.find("godot"), "--path", folder, "-s", "load.gd", "--quit")
    await godot.execute(command)
    assert "WARNING" not in godot.output


async def test_a_save_that_is_cut_short_or_has_any_byte_changed_is_refused(godot, tmp_path):
    body = """
        SaveFile.write(Run.new(1), "text")
        print(">", SaveFile.read().evenmatch_text)
        var whole := FileAccess.get_file_as_bytes(SaveFile.PATH)
        var loaded_count := 0
        for index in whole.size():
            var changed := whole.duplicate()
            changed[index] ^= 1
            for damaged: PackedByteArray in [changed, whole.slice(0, index)]:
                FileAccess.open(SaveFile.PATH, FileAccess.WRITE).store_buffer(damaged)
                loaded_count += int(SaveFile.read() != null)
        print(">", loaded_count)
    """
    assert await run_script(godot, tmp_path, body) == ["text", "0"]


async def test_the_overlay_says_that_the_night_responds_only_if_the_level_did(godot, tmp_path):
    body = """
        var chronicle := Chronicle.new()
        for kept: float in [0.5, 0.75, 1.0]:
            for level: float in [0.4, 0.5, 0.6]:
                var last := {"level": 0.5, "expected": 0.75, "kept": kept}
                chronicle.rounds = [last, {"level": level, "expected": 0.55, "health": 100.0}]
                print(">", chronicle.reasons().get_slice("%, ", 1))
    """
    assert await run_script(godot, tmp_path, body) == [
        *("so the night eases off.", "less than expected.", "less than expected."),
        *["about as expected."] * 3,
        *("more than expected.", "more than expected.", "so the night pushes back."),
    ]


@pytest.mark.skipif(platform.system() != "Linux", reason="exports for Linux")
async def test_an_export_plays_saves_and_continues_while_the_server_is_down(godot, tmp_path):
    url = f"http://127.0.0.1:{godot.scene.proxy.port}"
    await godot.scene.stop_serving()
    settings = {"evenmatch/client/url": url, "autoload/Player": "*res://lantern_player.gd"}
    folder, game = copy_of_the_project(tmp_path, settings), tmp_path / "game"
    shutil.copy(project.HERE / "lantern_player.gd", folder)
    architecture = {"aarch64": "arm64"}.get(platform.machine(), platform.machine())
    with (folder / "export_presets.cfg").open("a") as presets:
        presets.write(f'custom_template/release="{project.find("godot-template-release")}"\n')
        presets.write(f'binary_format/architecture="{architecture}"\n')
    editor = project.command(project.find("godot"), "--path", folder)
    await godot.execute([*editor, "--export-release", "Linux", str(game)])

    assert await godot.execute(project.command(game, "--fixed-fps", 30, "--quit-after", 9000)) == [
        *("New night", "Ember lantern", "moved true, dashed true", "overlay false", "overlay true"),
        *("Save and quit", '["Continue", "Start over, losing the save", "Quit"]'),
        *("Continue", "the same night true, with enemies true", "Resume"),
        *("Title", "saved false"),
    ]
    assert {warning.split()[3] for warning in godot.warnings} == {url}
