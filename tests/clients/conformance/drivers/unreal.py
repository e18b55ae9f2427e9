from tests.clients.unreal.building import HERE, NO_LEAK_CHECK, build
from tests.support.processes import require

ENV = NO_LEAK_CHECK
PARSES_JSON = True


def command(folder):
    require("curl-config")
    return [build(folder, [HERE / "Driver.cpp"], "-std=c++17", "-lcurl")]
