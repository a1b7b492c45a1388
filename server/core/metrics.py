"""The Prometheus metrics. No label holds a name, an id or any dictated text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_LAG_BUCKETS = (1, 2, 3, 5, 7, 10, 20, 60, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.clients = Gauge("scribe_live_clients", "Open connections and requests.", registry=registry)
        self.streams = Gauge("scribe_live_streams", "Live streams of audio.", registry=registry)
        self.most_streams = Gauge("scribe_live_streams_limit", "The most live streams.", registry=registry)
        self.audio = Counter("scribe_live_audio_seconds", "Audio taken in.", ["api"], registry=registry)
        self.refusals = Counter(
            "scribe_live_refusals", "Requests turned away.", ["status"], registry=registry
        )
        self.faults = Counter("scribe_live_faults", "Failures of the server itself.", registry=registry)
        self.reconnections = Counter(
            "scribe_live_reconnections", "Clients that came back after a cut.", registry=registry
        )
        self.lag = Histogram(
            "scribe_live_lag_seconds",
            "Speech that has arrived and is not final, whenever that changes.",
            buckets=_LAG_BUCKETS,
            registry=registry,
        )
