"""A run's progress and closing summary: redrawn in place on a terminal, plain lines anywhere else."""

import sys
import time
from typing import Any, Self, TextIO

from .run_log import log
from .work_progress import LOG_SECONDS

LOGGED = (
    "state",
    "source",
    "source_state",
    "frames",
    "accepted",
    "dropped",
    "recorded",
    "reasons",
    "fps",
    "latency_ms",
)


class RunView:
    def __init__(self, as_json: bool, out: TextIO) -> None:
        """`out` takes the summary."""
        self._as_json, self._out = as_json, out
        self._live = None
        self._shown: dict[str, Any] | None = None
        self._began: float | None = None
        self._said = 0.0

    def __enter__(self) -> Self:
        self._said = time.monotonic()  # time spent compiling is not time spent waiting
        if sys.stderr.isatty() and self._out is sys.stdout and not self._as_json:
            from rich.console import Console
            from rich.live import Live

            # No thread of its own: a worker can be replaced by a fork only while there is one thread.
            self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True)
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def show(self, status: dict[str, Any]) -> None:
        if status is self._shown:
            return
        self._shown, now = status, time.monotonic()
        if self._began is None and status["state"] == "running":
            self._began = now
        if self._live:
            self._live.update(_panel(status), refresh=True)
        elif now - self._said >= LOG_SECONDS:
            self._said = now
            log.info(_progress(status), extra=_fields("progress", status))

    def summarise(self, status: dict[str, Any]) -> None:
        if self._began is None:
            return
        seconds, frames = time.monotonic() - self._began, status["frames"]
        lines = [
            f"{frames:,} frame{'s' * (frames != 1)} in {seconds:.1f} s, {frames / max(seconds, 0.001):,.0f} a second",
            f"  with an eye  {status['accepted']:,} ({status['accepted'] / max(frames, 1):.1%})",
            f"  rejected     {_reasons(status) or 'none'}",
        ]
        if status["live"]:
            latency = status["latency_ms"]
            lines.append(f"  dropped      {status['dropped']:,}")
            lines.append(f"  latency      median {latency['median']:.1f} ms, 99th percentile {latency['p99']:.1f} ms")
        if status["recorded"] is not None:
            lines.append(f"  recorded     {status['recorded']:,}")
        if self._as_json:
            log.info(lines[0], extra=_fields("summary", status | {"fps": round(frames / max(seconds, 0.001), 1)}))
        else:
            print("\n".join(lines), file=self._out, flush=True)


def _progress(status: dict[str, Any]) -> str:
    if status["state"] == "waiting":
        return "waiting for the workers, and any recorder or awaited subscriber"
    total = f" of {status['length']:,}" if status["length"] else ""
    parts = [f"{status['frames']:,}{total} frames", f"{status['fps']:,.0f}/s", f"{status['accepted']:,} with an eye"]
    if status["live"]:
        parts.append(f"{status['dropped']:,} dropped")
    if status["source_problem"]:
        parts.append(f"{status['source_state']}: {status['source_problem']}")
    return ", ".join(parts)


def _reasons(status: dict[str, Any]) -> str:
    ranked = sorted(status["reasons"].items(), key=lambda pair: -pair[1])
    return ", ".join(f"{reason} {count:,}" for reason, count in ranked)


def _fields(event: str, status: dict[str, Any]) -> dict[str, Any]:
    return {"fields": {"event": event} | {name: status[name] for name in LOGGED}}


def _panel(status: dict[str, Any]) -> Any:
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    rows = Table.grid()
    rows.add_row(Text("".join(filter(str.isprintable, status["source"])), "bold"))
    rows.add_row(ProgressBar(status["length"], status["frames"] + status["dropped"], width=60))
    rows.add_row(Text(_progress(status), "yellow" if status["source_problem"] else ""))
    rows.add_row(Text(_reasons(status), "dim"))
    return rows
