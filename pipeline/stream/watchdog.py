"""Keeping a camera or network stream alive from outside the process that reads it."""

import time
import zlib
from typing import Any

import msgspec
import numpy as np

from ...errors import IrisgateError
from .feed import Feed
from .status import log

FIRST_PAUSE, LONGEST_PAUSE = 0.125, 1.0  # seconds before a source is opened again
STALLED_SECONDS = 2.0  # of silence, before the status says so
GRACE_SECONDS = 1.0  # for the source's own timeout to act first
OPENING_SECONDS = 20.0  # on top of the timeout: loading a vendor's library, or probing a stream
SAMPLE_STRIDE = 16


class WatchedFeed(Feed):
    """Reopens a source that fails, hangs or repeats one picture. Frame numbers and times carry on across the gap."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._now = 0.0
        self._is_file = False  # a URL may turn out to be one
        self._reading = False  # open, and expected to give frames
        self._reopen_at: float | None = None
        self._pause = FIRST_PAUSE
        self._picture = _Picture()
        self._first_captured: float | None = None
        self._last: tuple[int, float, float] | None = None  # number, time, captured
        self._offsets: tuple[int, float] | None = None
        self._warned: set[str] = set()

    def service(self, readable: set[object], now: float) -> None:
        self._now = now
        super().service(readable, now)

    def _watch(self, now: float) -> None:
        if self._is_file:
            super()._watch(now)
            return
        if self.opened and self._status.state == "waiting":
            self._heard = now
        # The frames before --start are not passed on.
        silence = now - self._heard - (self._settings.source.start if self._last is None and self._reading else 0)
        patience = self._settings.source.timeout + (GRACE_SECONDS if self._reading else OPENING_SECONDS)
        if self._reopen_at is not None:
            if now >= self._reopen_at:
                self._reopen()
        elif self.child.fate or silence > patience:
            self.child.kill(f"gave nothing for {patience:g} s")
            if self.opened:
                self._lose(f"its reader {self.child.fate}")
            else:
                self.error, self.ended = self.child.error or IrisgateError(f"the source {self.child.fate}"), True
        elif self._reading and silence > STALLED_SECONDS and self._status.source_state == "streaming":
            self._report("stalled", f"no frame for {STALLED_SECONDS:g} s")

    def _lose(self, problem: str) -> None:
        if self._status.source_state != "reconnecting":
            self._report("reconnecting", problem)
        self._reading = False
        self._reopen_at, self._pause = self._now + self._pause, min(2 * self._pause, LONGEST_PAUSE)

    def _reopen(self) -> None:
        settings = self._settings.source
        if self._first_captured is not None:
            end = settings.end and settings.end - settings.start - (time.monotonic() - self._first_captured)
            if end is not None and end <= 0:
                self.error = IrisgateError(f"{self._status.source} did not come back: {self._status.source_problem}")
                self.stop()
                return
            settings = msgspec.structs.replace(settings, start=0.0, end=end)
        if self.child.fate:
            self.child.restart()
            self._free |= self._lent
            self._lent.clear()
        self._reopen_at, self._heard = None, self._now
        self._open(settings)

    def _report(self, state: str, problem: str) -> None:
        self._status.source_state, self._status.source_problem = state, problem
        self._status.warn(f"{self._status.source} is {state}: {problem}")

    def _on_opened(self, name: str, live: bool, reconnects: bool, *rest: Any) -> None:  # pyright: ignore
        self._status.reopened += self.opened
        self._reading, self._is_file, self._offsets = reconnects, not reconnects, None
        self._picture.since = None
        super()._on_opened(name, live, reconnects, *rest)

    def _on_frame(self, slot: int | None, header: dict[str, Any], captured: float) -> None:
        self._carry_on(header, captured)
        super()._on_frame(slot, header, captured)
        if slot is None or header["fault"] or not self._reading:
            return
        timeout = self._settings.stream.frozen_timeout
        same_for = self._picture.same_for(self.waiting[-1].frame.pixels, captured)
        if same_for is None and self._status.source_state != "streaming":
            self._status.source_state, self._status.source_problem, self._pause = "streaming", None, FIRST_PAUSE
            log.info(f"{self._status.source} is streaming again")
        elif same_for is not None and same_for >= timeout:
            self._lose(f"the picture was frozen for {timeout:g} s")

    def _carry_on(self, header: dict[str, Any], captured: float) -> None:
        if self._offsets is None:
            self._offsets = (0, 0.0)
            if self._last:
                number, then, captured_then = self._last
                self._offsets = (number + 1 - header["number"], then + captured - captured_then - header["time"])
                header["reset"] = True
            else:
                self._first_captured = captured
        header["number"] += self._offsets[0]
        header["time"] += self._offsets[1]
        self._last = header["number"], header["time"], captured

    def _on_warning(self, text: str) -> None:
        if text not in self._warned:  # each opening would say it again
            self._warned.add(text)
            super()._on_warning(text)

    def _on_lost(self, text: str, exit_status: int) -> None:
        if self.opened and not self._is_file:
            self._lose(text.removeprefix(self._status.source).lstrip(": "))
        else:
            super()._on_lost(text, exit_status)


class _Picture:
    """A sensor's noise makes each frame differ, so a sparse sample nearly always settles it."""

    def __init__(self) -> None:
        self.since: float | None = None
        self._sample = b""
        self._checksum: int | None = None

    def same_for(self, pixels: np.ndarray, captured: float) -> float | None:
        """Seconds for which the picture has been this one; None if it is new."""
        sample = pixels[::SAMPLE_STRIDE, ::SAMPLE_STRIDE].tobytes()
        checksum = zlib.crc32(pixels.data) if sample == self._sample else None
        changed = checksum is None or self._checksum not in (None, checksum)
        self._sample, self._checksum = sample, checksum
        if changed or self.since is None:
            self.since = captured
        return None if changed else captured - self.since
