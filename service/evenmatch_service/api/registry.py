"""Makes metrics that are named and labelled alike."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Histogram


class Registry(CollectorRegistry):
    """Every name gains the prefix `evenmatch_`, and `game` is every metric's first label."""

    def counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"evenmatch_{name}", meaning, ("game", *labels), registry=self)

    def histogram(
        self, name: str, meaning: str, buckets: Sequence[float], *labels: str
    ) -> Histogram:
        return Histogram(
            f"evenmatch_{name}", meaning, ("game", *labels), registry=self, buckets=buckets
        )
