"""Finds Godot 4, and lays out a project that has the add-on."""

import json
import os
import re
import shutil
from pathlib import Path

from tests.support.pages import blocks
from tests.support.processes import require

HERE = Path(__file__).parent
PACKAGE = HERE.parents[2] / "clients" / "godot"
ADDON = PACKAGE / "addons" / "evenmatch"
FETCHED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evenmatch" / "godot"
"""Where `scripts/fetch_godot.sh` puts it."""
README_SCRIPTS = dict(
    zip(
        ["quick_start.gd", "saves.gd", "endless.gd", "party.gd", "players.gd"],
        blocks("gdscript", "clients/godot/README.md"),
        strict=True,
    )
)
FOREST = blocks("toml", "README.md")[0]


def find(program):
    found = shutil.which(program, path=FETCHED) or shutil.which(program)
    return found or require(f"{program}: version 4 on the PATH, or run scripts/fetch_godot.sh")


def environment(folder):
    """Keeps `user://` and the editor's settings in the folder."""
    return {f"XDG_{kind}_HOME": str(folder) for kind in ("DATA", "CONFIG", "CACHE")}


def write(folder, files, settings):
    """A new project, as it is before the editor has opened it. Settings go by their full names."""
    shutil.copytree(ADDON, folder / "addons" / "evenmatch")
    usual = {"application/config/name": "Test", "debug/file_logging/enable_file_logging.pc": False}
    lines = [f"{name}={json.dumps(value)}\n" for name, value in (usual | settings).items()]
    for name, text in {"project.godot": "".join(["config_version=5\n", *lines]), **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def list_classes(folder):
    """Writes the list of global classes, which the editor would take seconds to make."""
    classes = [
        {
            "class": found[1],
            "base": found[2],
            "path": f"res://{path.relative_to(folder).as_posix()}",
        }
        | {"language": "GDScript", "icon": "", "is_abstract": False, "is_tool": False}
        for path in folder.rglob("*.gd")
        if (found := re.match(r"class_name (\w+)\nextends (\w+)", path.read_text()))
    ]
    (folder / ".godot").mkdir()
    (folder / ".godot" / "global_script_class_cache.cfg").write_text(f"list={json.dumps(classes)}")


def command(program, *arguments):
    return [
        "bash",
        str(HERE / "stop_at_error.sh"),
        str(program),
        "--headless",
        *map(str, arguments),
    ]


def lay_out(folder, files, settings):
    """The command that runs Godot in a new project."""
    write(folder, files, settings)
    list_classes(folder)
    return command(find("godot"), "--path", folder)
