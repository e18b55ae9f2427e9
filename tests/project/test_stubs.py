import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def stubs_in(folder):
    paths = [*folder.rglob("*_pb2*.py"), *folder.rglob("*_pb2*.pyi")]
    return {path.relative_to(folder): path.read_text(encoding="utf-8") for path in paths}


def test_the_stubs_match_the_protos(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/generate_stubs.py", tmp_path], check=True)
    assert stubs_in(tmp_path)
    assert stubs_in(ROOT / "protos") == stubs_in(tmp_path), "run scripts/generate_stubs.py"
