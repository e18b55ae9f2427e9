import subprocess
from contextlib import AsyncExitStack, ExitStack
from functools import cache
from pathlib import Path

import pytest

from tests.clients.conformance.core import CORES, Core
from tests.clients.conformance.scene import Scene
from tests.support.processes import require


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def built(name):
            core = Core(name, tmp_path_factory.mktemp(name))
            stack.callback(core.finish)
            return core

        yield built


@pytest.fixture(params=CORES)
def core(request, build):
    return build(request.param)


@pytest.fixture
async def scene(core, tmp_path, clock):
    async with AsyncExitStack() as stack:
        yield Scene(core, tmp_path, clock, stack)


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """The environment of a German machine."""
    folder = tmp_path_factory.mktemp("locales")
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        require("the locales package")
    command = [require("localedef"), "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"]
    subprocess.run(command, check=True)
    # With LOCPATH set, the C library itself leaks a few bytes.
    sanitizer = {"ASAN_OPTIONS": "detect_leaks=0"}
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8", "LANG": "de_DE.UTF-8", **sanitizer}
