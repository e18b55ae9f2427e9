"""The use case that pages through a game's records of one kind."""

from __future__ import annotations

import base64

from evenmatch_service.engine import limits
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.records.kind import Kind
from evenmatch_service.store.contract import Key, Scope, Snapshot, Store
from evenmatch_service.store.decisions import State

_DEFAULT_PAGE_SIZE = 100
_RECORDS_IN_LOAD = 100


async def list_page(
    store: Store,
    scope: Scope,
    kind: Kind[State],
    page_size: int,
    page_token: str,
) -> tuple[list[tuple[Key, State | None]], str]:
    """Returns records and the next page's token. A damaged record's state is None."""
    keys, token = await scan_page(store, scope, checked_page_size(page_size), page_token)
    return [(key, kind.read(found)) for key, found in (await load(store, keys)).items()], token


def checked_page_size(page_size: int) -> int:
    limits.check_count("page_size", page_size, limits.MAX_PAGE_SIZE)
    return page_size or _DEFAULT_PAGE_SIZE


def bad_page_token() -> RefusalError:
    message = "page_token is not from this list, or is out of date; start again without one"
    return RefusalError(Reason.FIELD_INVALID, message)


async def scan_page(
    store: Store, scope: Scope, page_size: int, page_token: str
) -> tuple[list[Key], str]:
    try:
        cursor = base64.b64decode(page_token, "-_", validate=True).decode("ascii")
        page = await store.scan(scope, cursor, page_size)
    except ValueError:
        raise bad_page_token() from None
    return page.keys, base64.urlsafe_b64encode(page.cursor.encode()).decode()


async def load(store: Store, keys: list[Key]) -> dict[Key, Snapshot]:
    """Those that exist, a few at a time, so that calls of the game get a turn."""
    found = {}
    for start in range(0, len(keys), _RECORDS_IN_LOAD):
        some = keys[start : start + _RECORDS_IN_LOAD]
        for key, snapshot in zip(some, await store.load(some), strict=True):
            if snapshot:
                found[key] = snapshot
    return found
