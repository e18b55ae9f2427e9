"""Says each thing once, so that a mistake in a frame's code does not flood the console."""

import json
from collections.abc import Callable, Iterable

_MOST_TOPICS = 256


class Log:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._said: set[str] = set()

    def once(self, topic: str, message: str) -> None:
        if topic not in self._said and len(self._said) < _MOST_TOPICS:
            self._said.add(topic)
            self._write(f"Evenmatch: {' '.join(message.splitlines())}")

    def lacks(self, owner: str, kind: str, name: str, known: Iterable[str]) -> None:
        message = f"{owner} has no {kind} {quote(name)}. It has: {', '.join(known) or 'none'}."
        self.once(f"{owner} {kind} {name}", message)

    def forget(self, topic: str) -> None:
        self._said.discard(topic)


def quote(name: object) -> str:
    return json.dumps(str(name), ensure_ascii=False)
