"""Rules of Unreal's header and build tools that a C++ compiler does not hold the plug-in to."""

import json
import re

import pytest

from tests.clients.unity.mono import compiled, run
from tests.clients.unreal.building import EXAMPLE, HERE, MODULE, PLUGIN
from tests.clients.unreal.engine_headers import ENGINE_HEADERS
from tests.support.processes import require

BLUEPRINT_TYPE = r"void|bool|int32|double|FString|[EF]Evenmatch\w+|U\w+\*|TArray<U\w+\*>"
SOURCES = {
    path.name: path.read_text() for path in MODULE.rglob("*") if path.suffix in (".h", ".cpp")
}


@pytest.mark.parametrize("header", sorted((MODULE / "Public").iterdir()), ids=lambda h: h.name)
def test_a_header_follows_the_rules_of_reflection(header):
    text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
    assert re.findall(r"#include (.*)", text)[-1] == f'"{header.stem}.generated.h"'
    reflected = r"U(?:CLASS.*\nclass \w+_API U|STRUCT.*\nstruct \w+_API F).*\n{\n\tGENERATED_BODY"
    assert len(re.findall(reflected, text)) == len(re.findall("UCLASS|USTRUCT", text)) == 1
    assert len(re.findall(r"UENUM.*\nenum class E\w+ : uint8", text)) == text.count("UENUM")
    assert "Blueprint" not in text.partition("private:")[2]
    assert not re.search(r"(?<!\))\n\t(TArray<)?(TObjectPtr<.*>|U\w+\*) \w+;", text), "unseen by GC"
    for specifiers in re.findall(r"U(?:PROPERTY|FUNCTION)\((.*(?:Blueprint|Edit).*)", text):
        assert "Category" in specifiers

    properties = re.findall(r"UPROPERTY.*\n\t(\S+) (\w+)( = )?", text)
    assert all(value for kind, _, value in properties if re.match("bool|int|double|E", kind))
    names = [name.lower() for _, name, _ in properties]
    functions = re.findall(r"UFUNCTION.*\n\t(?:static )?(\S+) (\w+)\((.*)\)", text)
    assert len(functions) == text.count("UFUNCTION")
    for returned, name, parameters in functions:
        assert re.fullmatch(BLUEPRINT_TYPE, returned)
        assert len(re.findall(rf" {name}\(", text)) == 1, "overloaded"
        assert name.lower() not in names
        for kind, parameter in re.findall(r"(?:^|, )(?:const )?([\w*]+)&? (\w+)", parameters):
            assert re.fullmatch(BLUEPRINT_TYPE, kind)
            assert parameter.lower() not in names


def included_by(text):
    """Directly, or through the plug-in's own headers."""
    for name in re.findall(r'#include "(.*)"', text):
        yield name
        yield from included_by(SOURCES.get(name.removeprefix("Core/"), ""))


def test_each_file_includes_what_it_uses_and_its_own_header_first():
    for name, text in (SOURCES | {"Den.h": EXAMPLE}).items():
        included = list(included_by(text))
        words = set(re.findall(r"\w+", re.sub(r"/\*.*?\*/|//.*?\n", "", text, flags=re.S)))
        for header, names in ENGINE_HEADERS.items():
            assert header in included or words.isdisjoint(names.split()), f"{name} needs {header}"
        if name.endswith(".cpp") and (own := name.replace(".cpp", ".h")) in SOURCES:
            assert included[0] == own


def test_no_string_is_the_standard_one_which_ios_frees_with_another_allocator():
    for name, text in SOURCES.items():
        assert not re.search(r"std::(w?string|to_string|\w*stream|locale)\b", text), name


def test_the_build_rules_stage_the_fallback_file_of_a_game_once_it_exists(tmp_path):
    sources = [MODULE / "Evenmatch.Build.cs", HERE / "FakeBuildTool.cs"]
    program = compiled(tmp_path / "rules.exe", sources)
    fallback = tmp_path / "Evenmatch" / "Fallback.json"

    def rules(*target):
        return run([require("mono"), program, *target]).splitlines()

    assert rules("Game", tmp_path) == [f"watches {fallback}"]
    fallback.parent.mkdir()
    fallback.write_text("{}")
    for kind in ("Game", "Server"):
        assert rules(kind, tmp_path) == [f"stages {fallback} as UFS", f"watches {fallback}"]
    assert rules("Editor", tmp_path) == rules("Game") == []


def test_the_package_is_whole():
    (module,) = json.loads((PLUGIN / "Evenmatch.uplugin").read_text())["Modules"]
    assert (PLUGIN / "Source" / module["Name"] / f"{module['Name']}.Build.cs").exists()
    assert (PLUGIN / "LICENSE").read_text() == (PLUGIN.parents[2] / "LICENSE").read_text()
    sources = [*MODULE.rglob("*.cpp"), *MODULE.rglob("*.h")]
    assert len({source.name.lower() for source in sources}) == len(sources)
    # Without a byte order mark, MSVC reads a file in the machine's own code page.
    assert all(source.read_bytes().isascii() for source in sources)
