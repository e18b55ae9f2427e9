"""Divides the process's limit on open files between the two ports and the store."""

import sys
from contextlib import suppress

MAX_CONNECTIONS = 20_000
_RESERVED_SHARE = 1 / 8
_LEAST_RESERVED = 192
"""For the store, the log, and evicted connections that are still being closed."""
_LEAST_CONNECTIONS = 16
_WANTED_FILES = 1 << 16
_MOST_ON_OLD_MACOS = 10_240


def connections_per_port() -> int:
    """First raises the soft limit, which is often 1,024 or less, as far as is useful."""
    if sys.platform == "win32":  # Sockets do not count against a limit there.
        return MAX_CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return MAX_CONNECTIONS
    for wanted in (_MOST_ON_OLD_MACOS, _WANTED_FILES):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if allowed > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
                soft = allowed
    reserved = max(_LEAST_RESERVED, int(soft * _RESERVED_SHARE))
    return max(_LEAST_CONNECTIONS, min(MAX_CONNECTIONS, (soft - reserved) // 2))
