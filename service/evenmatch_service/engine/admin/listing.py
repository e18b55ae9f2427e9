"""The use case that pages through a game's records of one kind."""

from __future__ import annotations

import base64

from evenmatch_service.engine import limits
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.records.kind import Kind
from evenmatch_service.store.contract import Key, Scope, Store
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
    limits.check_count("page_size", page_size, limits.MAX_PAGE_SIZE)
    try:
        cursor = base64.b64decode(page_token, "-_", validate=True).decode("ascii")
        page = await store.scan(scope, cursor, page_size or _DEFAULT_PAGE_SIZE)
    except ValueError:
        message = "page_token is not from this list, or is out of date; start again without one"
        raise RefusalError(Reason.FIELD_INVALID, message) from None
    found = []
    for start in range(0, len(page.keys), _RECORDS_IN_LOAD):
        keys = page.keys[start : start + _RECORDS_IN_LOAD]
        for key, snapshot in zip(keys, await store.load(keys), strict=True):
            if snapshot:
                found.append((key, kind.read(snapshot)))
    return found, base64.urlsafe_b64encode(page.cursor.encode()).decode()
