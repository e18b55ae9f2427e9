import gc
import os
import sys
import uuid
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Workers share it, since numba renames each file into place once it is written.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "numba"))
# The workers fill the cores already, and OpenBLAS's idle threads spin in each process that starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if sys.platform == "win32":
    os.environ["PYTHONUTF8"] = "1"  # Tests read and write UTF-8, and the workers inherit this.
# Python's images set this, and then each server that a test starts compiles every import again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
for _name in [name for name in os.environ if name.startswith("EVENMATCH_")]:
    del os.environ[_name]

from evenmatch_client import Client  # noqa: E402
from evenmatch_service.store.urls import open_store  # noqa: E402
from tests.support.cluster import RedisCluster  # noqa: E402
from tests.support.processes import RedisServer, Server  # noqa: E402
from tests.support.replicas import Clock, running  # noqa: E402
from tests.support.scheduling import Scheduling, turn_of  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

_SLOW_FOLDERS = {"clients", "deploy", "lab", "console", "project", "simulator"}
_SLOW_FIXTURES = {"server", "start_server", "redis_cluster"}


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return Scheduling(config, log) if config.getvalue("dist") == "loadfile" else None


def pytest_collection_finish():
    gc.freeze()  # What has been imported stays, so no collection need walk it.


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: turn_of(item.nodeid))
    # Beside those that are marked by hand, these tests are left out of the quick tier.
    for item in items:
        folders = item.path.relative_to(Path(__file__).parent).parts
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if (
            _SLOW_FOLDERS.intersection(folders)
            or _SLOW_FIXTURES.intersection(item.fixturenames)
            or parameters.get("store_url") == "cluster"
        ):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def redis_server(tmp_path):
    server = RedisServer(tmp_path)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def _shared_cluster(tmp_path_factory):
    with RedisCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def redis_cluster(_shared_cluster):
    """Three empty primaries. Tests share them, and must leave them working."""
    _shared_cluster.flush()
    return _shared_cluster


@pytest.fixture(params=["sqlite", "redis"])
def store_url(request, tmp_path):
    """An empty store of each kind. A test may also ask for others, by indirect parameter."""
    if request.param == "memory":
        return "memory://"
    if request.param == "cluster":
        return request.getfixturevalue("redis_cluster").url
    if request.param == "redis":
        return request.getfixturevalue("redis_server").url
    return f"sqlite:///{tmp_path / 'store.db'}"


@pytest.fixture
async def store(store_url):
    opened = open_store(store_url)
    yield opened
    await opened.close()


@pytest.fixture
def start_server(tmp_path):
    """Starts servers that belong to one test."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(tmp_path, *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A server of the forest that tests share. Each uses its own `player`."""
    shared = Server(tmp_path_factory.mktemp("server"), None)
    yield shared
    shared.kill()


@pytest.fixture
def client(server):
    with Client("forest", server.grpc, timeout_s=60) as connected:
        yield connected


@pytest.fixture
def player():
    return f"player-{uuid.uuid4().hex}"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def start_replica(tmp_path, clock):
    """Starts replicas in the test's own event loop, by default all on one SQLite file."""
    async with AsyncExitStack() as stack:

        def start(url=f"sqlite:///{tmp_path / 'store.db'}", **options):
            return stack.enter_async_context(running(url, clock, **options))

        yield start
