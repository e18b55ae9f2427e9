"""Whether events reach their folder."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from evenmatch_service.engine.event_log.writer import EventWriter


class EventLogCollector(Collector):
    """Both are 0 while events are off."""

    def __init__(self, writer: EventWriter | None) -> None:
        self._writer = writer

    def collect(self) -> Iterator[Metric]:
        writer = self._writer
        is_failing, lost_count = (writer.is_failing, writer.lost_count) if writer else (False, 0)
        yield GaugeMetricFamily(
            "evenmatch_events_failing", "1 while events cannot be written.", int(is_failing)
        )
        yield CounterMetricFamily(
            "evenmatch_lost_events", "Events that will never be written.", lost_count
        )
