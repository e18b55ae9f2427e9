"""Regenerates the stubs beside the .proto files: `uv run scripts/generate_stubs.py [OUT_DIR]`."""

import subprocess
import sys
import sysconfig
from pathlib import Path
from shutil import which

PROTOS = Path(__file__).resolve().parents[1] / "protos"


def generate(out: Path) -> None:
    scripts = sysconfig.get_path("scripts")
    plugins = [f"protoc-gen-{name}" for name in ("mypy", "mypy_grpc")]
    subprocess.run(
        [
            *(sys.executable, "-m", "grpc_tools.protoc", "-I."),
            *(f"--plugin={plugin}={which(plugin, path=scripts)}" for plugin in plugins),
            *(f"--{kind}_out={out}" for kind in ("python", "grpc_python", "mypy", "mypy_grpc")),
            *sorted(path.relative_to(PROTOS).as_posix() for path in PROTOS.rglob("*.proto")),
        ],
        cwd=PROTOS,
        check=True,
    )


if __name__ == "__main__":
    generate(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else PROTOS)
