from tests.clients.unreal.building import HERE, NO_LEAK_CHECK, build
from tests.support.processes import require

ENV = NO_LEAK_CHECK
PARSES_JSON = True


def command(folder, *flags):
    require("curl-config")
    return [build(folder, [HERE / "Driver.cpp"], "-std=c++17", "-lcurl", *flags)]


def timed_command(folder):
    return command(folder, "-O2", "-fno-sanitize=all")
