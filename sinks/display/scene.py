"""What the display knows of a run. Messages are only put aside until a page asks for a description."""

import time
from typing import Any

import cv2
import msgspec
import numpy as np

from ...configs.quality import QualityLimits
from ...pipeline.eye import Eye
from ...pipeline.quality.metrics import failing
from ...pipeline.stream.wire import Message
from ...pipeline.templates.unwrap import unwrap
from ..web.pictures import describe_picture, encode_jpeg
from .trace import Trace

STALE_SECONDS = 3.0  # six missed heartbeats
QUIET_SECONDS = 1.0
STATUS_KEYS = (
    "source",
    "live",
    "length",
    "pipeline",
    "frames",
    "accepted",
    "dropped",
    "recorded",
    "reasons",
    "fps",
    "latency_ms",
    "warnings",
)
SHEET_DEPTHS, SHEET_COLUMNS = np.linspace(0.02, 0.98, 72), 448
HIDDEN_TINT = (44.0, 30.0, 70.0)  # blue, green, red


class Scene:
    def __init__(self, limits: QualityLimits) -> None:
        self._limits = limits
        self._begin(None)

    def take(self, message: Message) -> None:
        if message.fields["run"] != self._run:
            self._begin(message.fields["run"])
        match message.topic:
            case "preview":
                self._preview, self._view, self._previewed = message, None, time.monotonic()
            case "result":
                self._trace.add(message.fields)
            case "status" if not (self.end and self._status.get("state") == "ended"):  # keeps the run's last rate
                self._status = message.fields
            case "end":
                self.end = message.fields

    def is_flowing(self) -> bool:
        return time.monotonic() - self._previewed < QUIET_SECONDS

    def note_silence(self, seconds: float | None) -> bool:
        """Whether that changes the scene."""
        was_stale, self._stale = self._stale, seconds is not None and seconds > STALE_SECONDS
        return self._stale != was_stale

    def describe(self) -> dict[str, Any]:
        if self._preview and not self._view:
            self._view = self._describe_view(self._preview)
        state, problem = self._state()
        return {
            "state": state,
            "problem": problem,
            "status": {key: self._status.get(key) for key in STATUS_KEYS},
            "limits": msgspec.to_builtins(self._limits),
            "view": self._view,
            "trace": list(self._trace.points),
        }

    def _begin(self, run: str | None) -> None:
        self._run, self._stale, self._previewed = run, False, -QUIET_SECONDS
        self._status: dict[str, Any] = {}
        self._preview: Message | None = None
        self._view: dict[str, Any] | None = None
        self._trace = Trace()
        self.end: dict[str, Any] | None = None

    def _state(self) -> tuple[str, str | None]:
        if self.end:
            return self.end["outcome"], self.end["error"]
        if self._status.get("state") == "ended":  # a viewer may miss any message, even `end`
            return "complete", None
        if self._stale:
            return "stale", None
        if (source_state := self._status.get("source_state", "streaming")) != "streaming":
            return source_state, self._status.get("source_problem")
        return "running" if self._preview else "waiting", None

    def _describe_view(self, preview: Message) -> dict[str, Any]:
        grey, mask, result = preview.to_frame().grey(), preview.mask(), preview.fields["result"]
        eyes = [
            {
                **eye,
                "place": place,
                "failing": failing({**eye["quality"], "openness": eye["openness"]}, self._limits),
                "sheet": _sheet(grey, Eye.from_map(eye, mask)),
            }
            for eye, place in zip(result["eyes"], self._trace.places(result["eyes"]), strict=True)
        ]
        return {**result, "eyes": eyes, "picture": describe_picture(grey, mask)}


def _sheet(grey: np.ndarray, eye: Eye) -> bytes:
    """The unwrapped iris, its contrast stretched, and tinted where it is hidden."""
    sheet, usable = unwrap(grey, eye, SHEET_DEPTHS, SHEET_COLUMNS)
    mean, spread = (value.item() for value in cv2.meanStdDev(sheet, mask=usable.view(np.uint8)))
    gain = min(36 / max(spread, 1), 3)
    shown = cv2.cvtColor(cv2.addWeighted(sheet, gain, sheet, 0, 128 - gain * mean), cv2.COLOR_GRAY2BGR)
    hidden = cv2.add(cv2.cvtColor(sheet // 5, cv2.COLOR_GRAY2BGR), np.array(HIDDEN_TINT))
    return encode_jpeg(cv2.copyTo(shown, usable.view(np.uint8), hidden))
