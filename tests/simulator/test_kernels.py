"""A cached kernel is reused until something that it compiled in changes."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = {
    "__init__.py": "",
    "units.py": "METRE = 2",
    "rules.py": "from toy.units import METRE\nREACH = 10 * METRE",
    "words.py": "TITLE = 'Toy'",
    "world.py": """
from evenmatch_kernels import kernel
from toy import rules

@kernel()
def reach():
    return rules.REACH
""",
}


def test_a_kernel_is_compiled_again_only_after_an_edit_to_what_it_imports(tmp_path):
    package, cache = tmp_path / "toy", tmp_path / "cache"
    package.mkdir()
    for name, source in SOURCES.items():
        (package / name).write_text(source)

    def run():
        script = "from toy.world import reach; print(reach(), len(reach.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        command = [sys.executable, "-B", "-c", script]
        value, hits = subprocess.check_output(command, cwd=tmp_path, env=environment).split()
        return int(value), "loaded" if int(hits) else "compiled"

    assert run() == (20, "compiled")
    (package / "words.py").write_text("TITLE = 'Another toy'")
    assert run() == (20, "loaded")
    (package / "units.py").write_text("METRE = 3")
    assert run() == (30, "compiled")
    assert sorted(file.suffix for file in cache.glob("*/*")) == [".nbc", ".nbi"]


def test_no_module_uses_numbas_own_cache():
    modules = [*ROOT.glob("service/**/*.py"), *ROOT.glob("simulator/**/*.py")]
    users = [module.parent.name for module in modules if b"cache=True" in module.read_bytes()]
    assert users == ["evenmatch_kernels"]
