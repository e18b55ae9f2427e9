"""How requests reach the service."""

from __future__ import annotations

import atexit
import threading
import time
import urllib.request
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit
from weakref import WeakSet

import urllib3

_MAX_RESPONSE_BYTES = 16 << 20
_KEPT_CONNECTIONS = 4
_EXIT_WAIT_S = 1.0


class Request(NamedTuple):
    """A POST of JSON."""

    url: str
    headers: dict[str, str]
    body: str
    timeout_s: float


class Response(NamedTuple):
    status: int
    """Zero if no answer came. The body then says why, if that is known."""
    body: str = ""
    retry_after: str = ""


class Transport(Protocol):
    def send(self, request: Request, done: Callable[[Response], None]) -> None:
        """Returns at once. `done` may be called at any time, from any thread, or never."""


class ThreadTransport:
    """Connections are kept. A request's thread delays the end of the process a second at most."""

    def send(self, request: Request, done: Callable[[Response], None]) -> None:
        thread = threading.Thread(target=lambda: done(_post(request)), daemon=True)
        thread.start()
        _threads.add(thread)


_threads: WeakSet[threading.Thread] = WeakSet()


@atexit.register
def _let_last_requests_leave() -> None:
    deadline = time.monotonic() + _EXIT_WAIT_S
    for thread in list(_threads):
        thread.join(deadline - time.monotonic())


@cache
def _connections(scheme: str, host: str) -> urllib3.PoolManager:
    is_direct = host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(host)
    if is_direct or not (proxy := urllib.request.getproxies().get(scheme)):
        return urllib3.PoolManager(maxsize=_KEPT_CONNECTIONS)
    login = urllib3.make_headers(proxy_basic_auth=urllib3.util.parse_url(proxy).auth)
    return urllib3.ProxyManager(proxy, maxsize=_KEPT_CONNECTIONS, proxy_headers=login)


def _post(request: Request) -> Response:
    try:
        if (url := urlsplit(request.url)).scheme not in ("http", "https"):
            return Response(0, "the url must start with http:// or https://")
        answer = _connections(url.scheme, url.hostname or "").request(
            "POST",
            request.url,
            body=request.body.encode(),
            headers=request.headers,
            timeout=request.timeout_s,
            retries=False,
            redirect=False,  # A redirect would hand the key to wherever it points.
            preload_content=False,
        )
        with answer:
            body = answer.read(_MAX_RESPONSE_BYTES).decode(errors="replace")
        return Response(answer.status, body, answer.headers.get("retry-after", ""))
    except ValueError:  # Its text could quote the key.
        return Response(0, "the url or the key is malformed")
    except (OSError, urllib3.exceptions.HTTPError) as error:
        return Response(0, ascii(str(error.__cause__ or error))[1:-1])
