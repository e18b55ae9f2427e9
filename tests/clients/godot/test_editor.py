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
    for name in ["live", "test", "other"]:
        print(">", name, " ", FileAccess.file_exists("res://%s.json" % name))
    get_tree().quit()
"""
USER = """@tool
extends EditorPlugin
## Ticks and unticks the plug-in's box, and writes a script in between.

func _enter_tree():
\tawait EditorInterface.get_resource_filesystem().filesystem_changed
\tfor is_enabled in [true, false, true]:
\t\tEditorInterface.set_plugin_enabled("evenmatch", is_enabled)
\t\tprint(">autoload ", ProjectSettings.has_setting("autoload/Evenmatch"))
\t\tif is_enabled:
\t\t\tvar script = GDScript.new()
\t\t\tscript.source_code = FileAccess.get_file_as_string("res://main.txt")
\t\t\tprint(">compiles ", script.reload() == OK)
\tfor key in ["game", "auto_start"]:
\t\tprint(">", ProjectSettings.get_setting("evenmatch/client/" + key))
\tProjectSettings.set_setting("editor_plugins/enabled", ["res://addons/evenmatch/plugin.cfg"])
\tProjectSettings.save()
\tget_tree().quit()
"""
USERS_PLUGIN = '[plugin]\nname=""\ndescription=""\nauthor=""\nversion=""\nscript="user.gd"\n'
PRESET = """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter="*.json"
[preset.0.options]
custom_template/release="{}"
binary_format/architecture="{}"
"""


@pytest.mark.skipif(platform.system() != "Linux", reason="exports for Linux")
async def test_the_plug_in_works_at_once_and_an_export_has_the_fallback_file(godot):
    editor, template = project.find("godot"), project.find("godot-template-release")
    files = dict.fromkeys(["live.json", "test.json", "other.json"], fallback_of(project.FOREST))
    files["export_presets.cfg"] = PRESET.format(
        template, platform.machine().replace("aarch", "arm")
    )
    settings = {
        "editor_plugins/enabled": ["res://addons/user/plugin.cfg"],
        "fallback_file": "res://test.json",
        "fallback_file.release": "res://live.json",
        "fallback_file.android": "res://other.json",
    }
    folder, files, settings = godot.game(GAME, files, **settings)
    files |= {"addons/user/plugin.cfg": USERS_PLUGIN, "addons/user/user.gd": USER}
    files["main.txt"], files["main.gd"] = files["main.gd"], "extends Node\n"
    project.write(folder, files, settings)

    enabled = ["autoload true", "compiles true"]
    printed = await godot.execute(project.command(editor, "--path", folder, "--editor"))
    assert printed == [*enabled, "autoload false", *enabled, "forest", "true"]
    assert "WARNING" not in godot.output

    (folder / "main.txt").rename(folder / "main.gd")
    game = folder.with_name("game")
    await godot.execute(
        project.command(editor, "--path", folder, "--export-release", "Linux", game)
    )
    printed = await godot.execute(project.command(game))
    assert printed == ["true", "true", "live true", "test true", "other false"]
    assert godot.warnings == []
