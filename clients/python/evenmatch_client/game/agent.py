"""One enemy, as a game holds it."""

from __future__ import annotations

from evenmatch_client.game.documents import Document, child, finite, number, table, text
from evenmatch_client.game.log import Log, quote
from evenmatch_client.game.plan import Source


class Agent:
    def __init__(self, document: Document, log: Log) -> None:
        """The document is as `saved` gives it."""
        self._document = document
        self._log = log
        self.genome = child(document, "genome")
        self.species = text(document, "species")
        self.id = text(self.genome, "id")
        """Keep it in your save, to find the agent again. Put it in bug reports, too."""
        self.source = Source.read(text(document, "source"))
        self.family = text(self.genome, "family")
        """Empty if the device bred it."""
        self.traits = table(document, "traits")
        choices = child(self.genome, "choices")
        self.choices = {name: text(choices, name) for name in choices}
        self.stats = table(document, "stats")
        self.level = finite(document.get("level"))
        self.serial = number(document, "serial")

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
