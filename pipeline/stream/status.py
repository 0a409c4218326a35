"""A run's counters, as the `status` message carries them."""

import logging
import time
from collections import Counter, deque
from datetime import UTC, datetime
from typing import Any

import msgspec

from ...configs.pipeline import PipelineSettings
from .outcome import Outcome
from .processes import Child

LATENCY_FRAMES = 600
RATE_BEATS = 5  # the rate is taken over this many heartbeats
KEPT_WARNINGS = 5

log = logging.getLogger("irisgate")


class Status:
    def __init__(self, pipeline: PipelineSettings) -> None:
        self.state = "waiting"  # then running, then ended
        self.source, self.live = "", False
        self.length: int | None = None
        self.source_details: dict[str, Any] = {}
        self.source_state = "streaming"  # or stalled, or reconnecting
        self.source_problem: str | None = None
        self.reopened = self.frames = self.dropped = self.eyes = 0
        self.recorded: int | None = None
        self.reasons: Counter[str] = Counter()
        self._pipeline = msgspec.to_builtins(pipeline)
        self._started = datetime.now(UTC).isoformat(timespec="milliseconds")  # the one reading of the wall clock
        self._started_monotonic = time.monotonic()
        self._latencies: deque[float] = deque(maxlen=LATENCY_FRAMES)
        self._beats: deque[tuple[float, int]] = deque(maxlen=RATE_BEATS)
        self._warnings: deque[str] = deque(maxlen=KEPT_WARNINGS)

    def count(self, outcome: Outcome) -> None:
        self.frames += 1
        self.eyes += outcome.finding.eye_count
        if reason := outcome.finding.reason:
            self.reasons[reason] += 1
        self._latencies.append(time.monotonic() - outcome.captured)

    def warn(self, text: str) -> None:
        self._warnings.append(text)
        log.warning(text)

    def beat(self, children: list[Child]) -> dict[str, Any]:
        now = time.monotonic()
        self._beats.append((now, self.frames))
        then, frames_then = self._beats[0]
        latencies = sorted(self._latencies) or [0.0]
        processes: dict[str, list[int]] = {}
        restarts: Counter[str] = Counter()
        for child in children:
            processes.setdefault(child.role, []).extend([] if child.fate else [child.pid])
            restarts[child.role] += child.restarts
        return {
            "state": self.state,
            "started": self._started,
            "started_monotonic": self._started_monotonic,
            "source": self.source,
            "live": self.live,
            "length": self.length,
            "source_details": self.source_details,
            "source_state": self.source_state,
            "source_problem": self.source_problem,
            "reopened": self.reopened,
            "pipeline": self._pipeline,
            "frames": self.frames,
            "accepted": self.frames - self.reasons.total(),
            "eyes": self.eyes,
            "dropped": self.dropped,
            "recorded": self.recorded,
            "reasons": dict(self.reasons),
            "fps": round((self.frames - frames_then) / (now - then), 1) if now > then else 0.0,
            "latency_ms": {
                "median": round(latencies[len(latencies) // 2] * 1000, 2),
                "p99": round(latencies[len(latencies) * 99 // 100] * 1000, 2),
            },
            "processes": processes,
            "restarts": dict(restarts),
            "warnings": list(self._warnings),
        }
