"""The plug-in in the real editor, and a game that is exported with it."""

import platform

import pytest

from tests.clients.conformance.scene import fallback_of
from tests.clients.godot import project

GAME = """
func _ready():
    var encounter: EvenmatchEncounter = await Evenmatch.begin_encounter(self)
    print(">", encounter.source == Evenmatch.Source.SERVICE)
    print(">", Evenmatch.next_agent("wolf").get_trait("health", 0.0) > 0.0)
    for name in ["live.data", "test.json", "other.data"]:
        print(">", name, " ", FileAccess.file_exists("res://" + name))
    get_tree().quit()
"""
USER = """@tool
extends EditorPlugin
## Ticks and unticks the plug-in's box, writes a script that uses it, and exports the game.

func _enter_tree():
    await EditorInterface.get_resource_filesystem().filesystem_changed
    for is_enabled in [true, false, true]:
        EditorInterface.set_plugin_enabled("evenmatch", is_enabled)
        print(">autoload ", ProjectSettings.has_setting("autoload/Evenmatch"))
    for key in ["game", "auto_start"]:
        print(">", ProjectSettings.get_setting("evenmatch/client/" + key))
    DirAccess.rename_absolute("res://main.txt", "res://main.gd")
    var script = GDScript.new()
    script.source_code = FileAccess.get_file_as_string("res://main.gd")
    print(">compiles ", script.reload() == OK)
    await get_tree().process_frame
    var linux = EditorExportPlatformLinuxBSD.new()
    var preset = linux.create_preset()
    preset.set("custom_template/release", "{template}")
    preset.set("binary_format/architecture", Engine.get_architecture_name())
    print(">exports ", linux.export_project(preset, false, "{game}") == OK)
    get_tree().quit()
""".replace("    ", "\t")
USERS_PLUGIN = '[plugin]\nname=""\ndescription=""\nauthor=""\nversion=""\nscript="user.gd"\n'


@pytest.mark.skipif(platform.system() != "Linux", reason="exports for Linux")
async def test_the_plug_in_works_at_once_and_an_export_has_the_fallback_file(godot):
    editor, template = project.find("godot"), project.find("godot-template-release")
    files = dict.fromkeys(["live.data", "test.json", "other.data"], fallback_of(project.FOREST))
    settings = {
        "editor_plugins/enabled": ["res://addons/user/plugin.cfg"],
        "fallback_file": "res://test.json",
        "fallback_file.release": "res://live.data",
        "fallback_file.template": "res://gone.json",
        "fallback_file.android": "res://other.data",
    }
    folder, files, settings = godot.game(GAME, files, **settings)
    game = folder.with_name("game")
    files["addons/user/user.gd"] = USER.format(template=template, game=game)
    files["addons/user/plugin.cfg"] = USERS_PLUGIN
    files["main.txt"], files["main.gd"] = files["main.gd"], "extends Node\n"
    project.write(folder, files, settings)

    printed = await godot.execute(project.command(editor, "--path", folder, "--editor"))
    assert printed[:3] == ["autoload true", "autoload false", "autoload true"]
    assert printed[3:] == ["forest", "true", "compiles true", "exports true"]
    assert godot.output.count("WARNING") == len(godot.warnings) == 1
    assert "gone.json is missing" in godot.warnings[0]

    game.chmod(0o755)  # Only the editor's own instance of the platform does this.
    printed = await godot.execute(project.command(game))
    assert printed == ["true", "true", "live.data true", "test.json true", "other.data false"]
    assert godot.warnings == []
