"""Compiles the plug-in's sources as Unreal does: several to a file, with warnings as errors."""

import subprocess
from pathlib import Path

from tests.support.pages import blocks
from tests.support.processes import require

HERE = Path(__file__).parent
PLUGIN = HERE.parents[2] / "clients" / "unreal" / "Evenmatch"
MODULE = PLUGIN / "Source" / "Evenmatch"
EXAMPLE = "".join(blocks("cpp", "clients/unreal/README.md"))
FLAGS = [
    *("-fno-exceptions", "-fno-rtti", "-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow"),
    *(
        "-Wconversion",
        "-Wundef",
        "-Wnon-virtual-dtor",
        "-Woverloaded-virtual",
        "-Wsuggest-override",
    ),
    "-D_GLIBCXX_ASSERTIONS",
    *("-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
]
# On ARM the search for leaks takes seconds at each exit, so only a few runs have it.
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


def compile_with(*arguments):
    command = [require("g++"), *FLAGS, f"-I{MODULE / 'Private'}", *arguments]
    built = subprocess.run(command, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr


def build(folder, sources, *flags):
    unity, program = folder / "unity.cpp", folder / "program"
    unity.write_text("".join(f'#include "{source}"\n' for source in sources))
    compile_with(unity, "-o", program, *flags)
    return program
