"""The store in one SQLite file, which needs no set-up."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from evenmatch_service.store.breaker import Breaker
from evenmatch_service.store.contract import (
    DAMAGED,
    VERSION_BYTES,
    Key,
    Page,
    Scope,
    Snapshot,
    StoreUnavailableError,
    Write,
    cursor_after,
    key_before,
)

T = TypeVar("T")

_BUSY_TIMEOUT_S = 2.0
_DISK_TIMEOUT_S = 10.0
_MAX_ROWS_IN_SCAN = 20_000
"""For one page. Calls wait for the same thread meanwhile."""
_LARGEST_LIVE_VACUUM_BYTES = 64 << 20
"""Calls wait about half a second for this much. A larger file is rewritten when it is closed."""
_SET_UP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = FAST;
    CREATE TABLE IF NOT EXISTS evenmatch_records (
        game TEXT NOT NULL, owner TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
        version BLOB NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (game, owner, kind, name)
    );
"""
_IS_KEY = "game = ? AND owner = ? AND kind = ? AND name = ?"
# SQLite lets any column hold any type.
_IS_WHOLE = (
    f"typeof(version) = 'blob' AND length(version) = {VERSION_BYTES} AND typeof(data) = 'blob'"
)
_HAS_TEXT_KEY = "typeof(owner) = 'text' AND typeof(kind) = 'text' AND typeof(name) = 'text'"
_VERSION = f"CASE WHEN {_IS_WHOLE} THEN version ELSE x'{DAMAGED.version.hex()}' END"
_DATA = f"CASE WHEN {_IS_WHOLE} THEN data ELSE x'' END"
_SELECT = f"SELECT {_VERSION}, {_DATA} FROM evenmatch_records WHERE {_IS_KEY}"
_SELECT_KEYS = "SELECT game, owner, kind, name FROM evenmatch_records"
_INSERT = "INSERT OR IGNORE INTO evenmatch_records VALUES (?, ?, ?, ?, ?, ?)"
_UPDATE = f"UPDATE evenmatch_records SET version = ?, data = ? WHERE {_IS_KEY} AND {_VERSION} = ?"
_DELETE = f"DELETE FROM evenmatch_records WHERE {_IS_KEY}"


class SqliteStore:
    """One thread owns the connection, so that the event loop never waits for the disk."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._last_write_failed = self._wipes_pages = self._needs_vacuum = False
        self._breaker = Breaker(f"SQLite at {self._path}", self._probe)

    def shard_of(self, key: Key) -> str:
        return ""

    async def load(self, keys: Sequence[Key]) -> list[Snapshot | None]:
        def select() -> list[Snapshot | None]:
            rows = (self._database.execute(_SELECT, key).fetchone() for key in keys)
            return [Snapshot(*row) if row else None for row in rows]

        return await self._run(select)

    async def commit(self, writes: Sequence[Write]) -> list[bool]:
        def compare_and_set(write: Write) -> bool:
            if write.snapshot is None:
                if write.expected is None:
                    return self._database.execute(_SELECT, write.key).fetchone() is None
                query = f"{_DELETE} AND {_VERSION} = ?"
                cursor = self._database.execute(query, (*write.key, write.expected))
            elif write.expected is None:
                cursor = self._database.execute(_INSERT, (*write.key, *write.snapshot))
            else:
                values = (*write.snapshot, *write.key, write.expected)
                cursor = self._database.execute(_UPDATE, values)
            return cursor.rowcount == 1

        def transact() -> list[bool]:
            with self._transaction(deletes=not all(write.snapshot for write in writes)):
                return list(map(compare_and_set, writes))

        return await self._write(transact)

    async def delete(self, keys: Sequence[Key]) -> int:
        def transact() -> int:
            with self._transaction(deletes=True):
                return self._database.executemany(_DELETE, keys).rowcount

        return await self._write(transact)

    async def purge(self) -> None:
        def rewrite() -> None:
            self._needs_vacuum = True
            if self._path.stat().st_size <= _LARGEST_LIVE_VACUUM_BYTES:
                self._vacuum()
            # The write-ahead log would go on holding what was deleted.
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

        await self._write(rewrite)

    async def scan(self, scope: Scope, cursor: str, limit: int) -> Page:
        query, values = _scan_query(scope, cursor)

        def read_page() -> Page:
            keys: list[Key] = []
            with closing(self._database.execute(query, values)) as rows:
                for count, key in enumerate(map(Key._make, rows), 1):
                    if scope.holds(key):
                        keys.append(key)
                    if len(keys) == limit or count == _MAX_ROWS_IN_SCAN:
                        return Page(keys, cursor_after(key) if rows.fetchone() else "")
            return Page(keys, "")

        return await self._run(read_page)

    async def ping(self) -> bool:
        await self._breaker.call(self._probe)
        self._breaker.note_recovery()
        return True

    async def time(self) -> float:
        query = "SELECT (julianday('now') - julianday('1970-01-01')) * 86400"
        return await self._run(lambda: float(self._database.execute(query).fetchone()[0]))

    async def close(self) -> None:
        def finish() -> None:
            with closing(self._database), suppress(sqlite3.Error):
                self._vacuum()

        await self._breaker.close()
        if "_database" in vars(self):
            await asyncio.wrap_future(self._thread.submit(finish))
        self._thread.shutdown()

    @contextmanager
    def _transaction(self, *, deletes: bool) -> Iterator[None]:
        """One fsync serves all of its writes."""
        # Always on, it would also wipe the pages of each record that is merely replaced.
        if deletes != self._wipes_pages:
            self._database.execute(f"PRAGMA secure_delete = {'ON' if deletes else 'FAST'}").close()
            self._wipes_pages = deletes
        with self._database:
            yield

    def _vacuum(self) -> None:
        """A row that once moved between pages may have left a copy, which no deletion wipes."""
        if self._needs_vacuum:
            self._database.execute("VACUUM")
            self._needs_vacuum = False

    async def _probe(self) -> None:
        # Only a write shows that a full or locked database works again. While all is well a
        # read will do, and an idle service leaves the disk alone.
        query = "PRAGMA user_version = 0" if self._last_write_failed else "PRAGMA user_version"
        await self._in_thread(lambda: self._database.execute(query).fetchall())
        self._last_write_failed = False

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=_BUSY_TIMEOUT_S, isolation_level="IMMEDIATE")
        try:
            database.executescript(_SET_UP)
        except sqlite3.Error:
            database.close()
            raise
        return database

    async def _write(self, work: Callable[[], T]) -> T:
        try:
            result = await self._run(work)
        except StoreUnavailableError:
            self._last_write_failed = True
            raise
        self._last_write_failed = False
        return result

    async def _run(self, work: Callable[[], T]) -> T:
        return await self._breaker.call(lambda: self._in_thread(work))

    async def _in_thread(self, work: Callable[[], T]) -> T:
        try:
            async with asyncio.timeout(_DISK_TIMEOUT_S):
                return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except TimeoutError as error:
            raise StoreUnavailableError(f"SQLite at {self._path}: the disk is stalled") from error
        except sqlite3.Error as error:
            raise StoreUnavailableError(f"SQLite at {self._path}: {error}") from error


def _scan_query(scope: Scope, cursor: str) -> tuple[str, list[str]]:
    """Selects only by what the primary key can seek, so that the rows looked at can be counted."""
    tests, values = ["game = ?", _HAS_TEXT_KEY], [scope.game]
    if scope.owner is not None:
        tests.append("owner = ?")
        values.append(scope.owner)
    if cursor:
        tests.append("(owner, kind, name) > (?, ?, ?)")
        values += key_before(scope, cursor)[1:]
    where = " AND ".join(tests)
    return f"{_SELECT_KEYS} WHERE {where} ORDER BY owner, kind, name", values
