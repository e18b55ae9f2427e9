"""Makes metrics that are named and labelled alike."""

from collections.abc import Callable, Sequence
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram


class Registry(CollectorRegistry):
    """Every name gains the prefix `evenmatch_`, and `game` is every metric's first label.

    A metric is a function from its labels to its series, which remembers them: the library's own
    look-up costs more than the counting.
    """

    def counter(self, name: str, meaning: str, *labels: str) -> Callable[..., Counter]:
        return cache(Counter(f"evenmatch_{name}", meaning, ("game", *labels), registry=self).labels)

    def histogram(
        self, name: str, meaning: str, buckets: Sequence[float], *labels: str
    ) -> Callable[..., Histogram]:
        name, labels = f"evenmatch_{name}", ("game", *labels)
        return cache(Histogram(name, meaning, labels, registry=self, buckets=buckets).labels)
