"""The add-on's scripts, as Godot's own analyzer reads them."""

import re

import pytest

from tests.clients.godot.project import ADDON, PACKAGE, README_SCRIPTS

SCRIPTS = {path.relative_to(PACKAGE).as_posix(): path.read_text() for path in ADDON.rglob("*.gd")}
WARNINGS = [
    *("untyped_declaration", "unsafe_method_access", "unsafe_property_access"),
    *("unassigned_variable", "unused_variable", "unused_local_constant", "unused_parameter"),
    *("unused_private_class_variable", "unused_signal", "unreachable_code", "missing_tool"),
    *("shadowed_variable", "shadowed_variable_base_class", "shadowed_global_identifier"),
    *("standalone_expression", "incompatible_ternary", "static_called_on_instance"),
    *("integer_division", "narrowing_conversion", "int_as_enum_without_cast"),
    *("confusable_local_declaration", "confusable_local_usage", "confusable_capture_reassignment"),
]
STRICT = {f"debug/gdscript/warnings/{name}": 2 for name in WARNINGS}
STRICT["debug/gdscript/warnings/directory_rules"] = {}


def loading(paths):
    loads = "".join(f'    load("res://{path}")\n' for path in paths)
    return f"func _ready() -> void:\n{loads}    get_tree().quit()\n"


async def test_every_script_is_typed_and_clashes_with_none_of_a_games_classes(godot):
    """Where a type is expected, a global class or an autoload hides a constant of its name."""
    names = re.findall(
        r"^(?:const|class) (?!Evenmatch)_?([A-Z][a-z]\w*)", "".join(SCRIPTS.values()), re.M
    )
    names = set(names) - {"Fate", "Result", "Source"}
    classes = {f"{name}.gd": f"class_name {name}\nextends Node\n" for name in names}
    source = loading(SCRIPTS | README_SCRIPTS)
    await godot.run(source, classes | README_SCRIPTS, auto_start=False, **STRICT)
    assert "WARNING" not in godot.output


async def test_an_untyped_declaration_in_an_add_on_would_fail(godot):
    with pytest.raises(AssertionError, match="has no static type"):
        await godot.run(loading(["addons/a.gd"]), {"addons/a.gd": "var a = 1\n"}, **STRICT)


def test_the_add_on_has_the_projects_licence():
    assert (ADDON / "LICENSE").read_text() == (PACKAGE.parents[1] / "LICENSE").read_text()
