"""A run's counters for Prometheus."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ..errors import IrisgateError
from ..pipeline.result import Reason
from ..pipeline.stream.run import Run

COUNTERS = {
    "frames": "Frames that got a result",
    "accepted": "Frames with an eye",
    "dropped": "Live frames dropped before the gate",
    "recorded": "Frames that the recorder acknowledged",
    "reopened": "Times that the source was opened again",
}


class _StatusCollector(Collector):
    def __init__(self, run: Run) -> None:
        self._run = run

    def collect(self) -> Iterator[Metric]:
        if not (status := self._run.latest):
            return
        for name, text in COUNTERS.items():
            yield CounterMetricFamily(f"irisgate_{name}", text, status[name] or 0)
        reasons = dict.fromkeys(map(str, Reason), 0) | status["reasons"]
        yield _by(CounterMetricFamily("irisgate_rejected", "Frames with no eye", labels=["reason"]), reasons)
        yield _by(
            CounterMetricFamily("irisgate_restarts", "Processes replaced", labels=["process"]), status["restarts"]
        )
        yield GaugeMetricFamily("irisgate_frames_per_second", "Over the last two seconds", status["fps"])
        streaming = status["state"] == "running" and status["source_state"] == "streaming"
        yield GaugeMetricFamily("irisgate_source_up", "1 while the source gives frames", streaming)
        latency = {"0.5": status["latency_ms"]["median"] / 1000, "0.99": status["latency_ms"]["p99"] / 1000}
        yield _by(GaugeMetricFamily("irisgate_latency_seconds", "Capture to publication", labels=["quantile"]), latency)


@contextmanager
def serving_metrics(run: Run, port: int) -> Iterator[None]:
    registry = CollectorRegistry()
    registry.register(_StatusCollector(run))
    try:
        server, _ = start_http_server(port, "127.0.0.1", registry)
    except OSError as error:
        raise IrisgateError(f"cannot serve metrics on port {port}: {error.strerror}") from error
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


def _by(family: CounterMetricFamily | GaugeMetricFamily, values: dict[str, float]) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family
