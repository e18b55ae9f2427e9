"""One enemy, as a game holds it."""

from __future__ import annotations

from evenmatch_client.game.documents import Document, finite
from evenmatch_client.game.log import Log, quote
from evenmatch_client.game.plan import Source


class Agent:
    def __init__(self, document: Document, log: Log) -> None:
        """The document is as `saved` gives it."""
        self._document = document
        self._log = log
        self.genome = document.child("genome")
        self.species = document.text("species")
        self.id = self.genome.text("id")
        """Keep it in your save, to find the agent again. Put it in bug reports, too."""
        self.source = Source.read(document.text("source"))
        self.family = self.genome.text("family")
        """Empty if the device bred it."""
        self.traits = document.table("traits")
        choices = self.genome.child("choices")
        self.choices = {name: choices.text(name) for name in choices}
        self.stats = document.table("stats")
        self.level = finite(document.get("level"))
        self.serial = document.number("serial")

    def saved(self) -> Document:
        return self._document | {"stats": self.stats}

    def trait(self, name: str, default: float) -> float:
        if name not in self.traits and self.source is not Source.NONE:
            self._log.lacks(f"species {quote(self.species)}", "trait", name, self.traits)
        return self.traits.get(name, default)

    def choice(self, name: str, default: str) -> str:
        if name not in self.choices and self.source is not Source.NONE:
            self._log.lacks(f"species {quote(self.species)}", "choice", name, self.choices)
        return self.choices.get(name, default)

    def add_stat(self, name: str, amount: float = 1.0) -> None:
        value = finite(amount)
        self.set_stat(name, float("nan") if value is None else self.stats.get(name, 0.0) + value)

    def set_stat(self, name: str, total: float) -> None:
        if (value := finite(total)) is None:
            message = f"stat {quote(name)} was given a value that is not finite, which is ignored."
            self._log.once(f"stat {name}", message)
        else:
            self.stats[str(name)] = value
