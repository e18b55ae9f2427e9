"""How a game sets up its client."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evenmatch_client.game.documents import finite
from evenmatch_client.game.log import Log

_LEAST = {"pool_size": 1, "wait_s": 0, "timeout_s": 0.1}


@dataclass(frozen=True)
class Settings:
    game: str
    url: str = "http://127.0.0.1:7611"
    """The service's HTTP port. Leave it empty to play from the fallback file, with no service."""
    key: str = field(default="", repr=False)
    """A public key, or a token for `player`. A service with no admin key needs none."""
    player: str = ""
    """Leave it empty to sign in an anonymous player."""
    species: Sequence[str] = ()
    """Those to prefetch. Leave it empty for up to 16 that the fallback or the service names."""
    pool_size: int = 16
    """The service's agents to keep ready for each species. Past them, the device breeds its own."""
    wait_s: float = 3.0
    """The longest that an encounter waits for the service."""
    timeout_s: float = 10.0
    """Of one request."""
    fallback: str = field(default="", repr=False)
    """The text of the file that `evenmatch fallback` wrote."""
    seed: int = 0
    """Unless it is 0, the device breeds the same agents after the same calls."""

    def checked(self, log: Log) -> Settings:
        """With the default in place of each number that makes no sense."""
        changes: dict[str, Any] = {"player": str(self.player or ""), "key": self.key or ""}
        changes["url"] = (self.url or "").strip()
        if isinstance(self.species, str):
            changes["species"] = [self.species]
        for name, least in _LEAST.items():
            if (value := finite(getattr(self, name))) is None or value < least:
                changes[name] = usual = getattr(Settings, name)
                log.once(
                    name, f"`{name}` must be a number of at least {least}, so {usual} is used."
                )
        changes["pool_size"] = int(changes.get("pool_size", self.pool_size))
        return replace(self, **changes)
