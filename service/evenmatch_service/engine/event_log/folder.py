"""A folder of rotating files, which any number of processes can share.

Each file has one writer, and is never opened again. So only a file's last line can be torn.
"""

from __future__ import annotations

import errno
import os
import secrets
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path
from tempfile import TemporaryFile

from evenmatch_service.director.config import DAY_S

MAX_FILE_BYTES = 64 << 20
SUFFIX = ".jsonl"
_LOOK_INTERVAL_S = 0.05
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


class EventFolder:
    def __init__(
        self, path: str | Path, *, for_group: bool = False, max_file_bytes: int = MAX_FILE_BYTES
    ) -> None:
        """Makes the folder if need be. Raises OSError if it takes no files, unless it is full."""
        self.path = Path(path).absolute()
        self._mode = 0o640 if for_group else 0o600
        self._max_file_bytes = max_file_bytes
        self._writer, self._file_count = secrets.token_hex(4), 0
        self._file: FileIO | None = None
        self._name, self._day, self._size = "", 0.0, 0
        self._seen_at = 0.0
        with suppress(FileExistsError):
            self.path.mkdir(0o750 if for_group else 0o700, parents=True)
        try:
            TemporaryFile(dir=self.path).close()
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise

    def append(self, lines: bytes, now: float) -> None:
        """Hands all of them to the operating system, or else none, and raises OSError.

        A folder that has gone is not made again, since its disk may have been unmounted.
        """
        file = self._file
        if (
            file is None
            or self._size >= self._max_file_bytes
            or now // DAY_S != self._day
            or self._has_gone(now)
        ):
            file = self._next_file(now)
        try:
            written = file.write(lines)
            while written < len(lines):
                written += file.write(lines[written:])
        except OSError as error:
            self._undo(file, keeps_file=error.errno in _NO_ROOM)
            raise
        self._size += written

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()
                if not self._size:
                    Path(self._name).unlink()

    def _has_gone(self, now: float) -> bool:
        """A deleted file still takes writes. A look costs about as much as a write does."""
        if 0 < now - self._seen_at < _LOOK_INTERVAL_S:
            return False
        self._seen_at = now
        return not os.access(self._name, os.F_OK)

    def _next_file(self, now: float) -> FileIO:
        self.close()
        start = time.strftime("%Y-%m-%dT%H%M%SZ", time.gmtime(now))
        name = str(self.path / f"{start}-{self._writer}-{self._file_count:06}{SUFFIX}")
        self._file = FileIO(
            name, "a", opener=lambda name, flags: os.open(name, flags | os.O_EXCL, self._mode)
        )
        self._name, self._day, self._size = name, now // DAY_S, 0
        self._file_count += 1
        return self._file

    def _undo(self, file: FileIO, *, keeps_file: bool) -> None:
        """If the part that was written cannot be cut off, it stays the end of its file."""
        with suppress(OSError):
            file.truncate(self._size)
            if keeps_file:
                return
        self.close()
