"""Shares the tests among workers, so that little is built twice and all finish together."""

from xdist.scheduler import LoadFileScheduling

_KEPT_TOGETHER = ("tests/clients/conformance/", "tests/service/director/")
"""The first compiles drivers, and the second plays games, that all of its files use."""
_LONGEST_FIRST = (
    *_KEPT_TOGETHER,
    "tests/lab/",
    "tests/simulator/",
    "tests/clients/",
    "tests/deploy/",
    "tests/service/server/",
    "tests/service/console/",
    "tests/service/test_",
    "tests/service/replay/",
    "tests/service/engine/",
    "",
)


def turn_of(test_id):
    return next(turn for turn, start in enumerate(_LONGEST_FIRST) if test_id.startswith(start))


class Scheduling(LoadFileScheduling):
    """A worker takes a whole file, or one of the folders that are kept together."""

    def _split_scope(self, nodeid):
        folders = (folder for folder in _KEPT_TOGETHER if nodeid.startswith(folder))
        return next(folders, super()._split_scope(nodeid))
