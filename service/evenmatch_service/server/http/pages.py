"""Static files for the HTTP port. They are read once, so no request names a path on the disk."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from evenmatch_service.server.http.origins import Headers

_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)


class Page(NamedTuple):
    body: bytes
    content_type: str
    etag: str

    @property
    def headers(self) -> Headers:
        return (
            ("etag", self.etag),
            ("cache-control", "no-cache"),
            ("content-security-policy", _POLICY),
            ("referrer-policy", "no-referrer"),
        )


Pages = Mapping[str, Page]
"""By path."""


def page_of(body: bytes, suffix: str) -> Page:
    return Page(body, _CONTENT_TYPES[suffix], f'"{sha256(body).hexdigest()[:20]}"')


def pages_in(folder: Path, prefix: str) -> dict[str, Page]:
    """`prefix` starts and ends with a slash, and stands for the folder's index.html."""
    pages = {}
    for file in folder.rglob("*"):
        if file.suffix in _CONTENT_TYPES:
            path = file.relative_to(folder).as_posix().removesuffix("index.html")
            pages[prefix + path] = page_of(file.read_bytes(), file.suffix)
    return pages
