"""Secrets come from the environment or from files, never from flags, which other users can see."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from evenmatch_service.cli.terminal import fail, fail_on, file_errors

if TYPE_CHECKING:
    from evenmatch_client import Client


def secret(variable: str) -> str:
    """The variable, or the file that `variable`_FILE names, or ""."""
    text, file = os.environ.get(variable, "").strip(), os.environ.get(f"{variable}_FILE")
    if not file:
        return text
    if text:
        fail(f"Both {variable} and {variable}_FILE are set; keep one.")
    try:
        with file_errors(Path(file)):
            text = Path(file).read_text("utf-8-sig").strip()
    except UnicodeDecodeError:
        fail(f"{variable}_FILE: {file} is not UTF-8 text; save it with the UTF-8 encoding.")
    return text or fail(f"{variable}_FILE: {file} is empty.")


def client_key() -> str:
    """What a command sends to a server."""
    return secret("EVENMATCH_KEY") or secret("EVENMATCH_ADMIN_KEY")


def ca_file() -> str | None:
    """Who a command trusts to sign a server's certificate, in place of the usual authorities."""
    return os.environ.get("EVENMATCH_CA_FILE") or None


def connect(game: str, address: str) -> Client:
    from evenmatch_client import Client

    with fail_on(OSError, ValueError):
        return Client(game, address, key=client_key(), ca_file=ca_file())
