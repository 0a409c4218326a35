"""The run's side of the capture process: lends it slots, and keeps the frames that wait for the gate."""

import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from ...capture.process import capture
from ...capture.slots import Slots
from ...configs.settings import Settings
from ...configs.source import SourceSettings
from ...errors import IrisgateError
from .outcome import Outcome
from .processes import PROCESSES, Child, error_from
from .status import Status

STALE_SECONDS = 0.5  # a live frame that has waited this long is dropped, however few are waiting


class Feed:
    """For a file. A camera or network stream has a `WatchedFeed`."""

    def __init__(self, spec: str, slot_count: int, folder: Path, settings: Settings, status: Status) -> None:
        self.opened = self.ended = False
        self.error: IrisgateError | None = None  # to be raised once the frames before it are out
        self.waiting: deque[Outcome] = deque()
        self._settings, self._status = settings, status
        self._slots = Slots(folder)
        self._free = set(range(slot_count))
        self._lent: set[int] = set()
        self._reset_missed = False
        self._heard = 0.0
        self.child = Child("capture", capture, spec, folder)
        self._open(settings.source)

    def take(self) -> Outcome:
        outcome = self.waiting.popleft()
        if self._reset_missed:  # the gate must still forget what came before a dropped frame's cut
            outcome.header["reset"], self._reset_missed = True, False
            outcome.frame = self._slots.frame(outcome.slot, outcome.header)
        return outcome

    def release(self, outcomes: Iterable[Outcome]) -> None:
        """Lend out every free slot. The first call starts the reading."""
        self._free.update(outcome.slot for outcome in outcomes)
        if self._free and not self.child.fate:
            self.child.channel.send("slots", list(self._free))
            self._lent |= self._free
            self._free.clear()

    def service(self, readable: set[object], now: float) -> None:
        if self.child.fate is None and self.child.channel.fileno() in readable:
            self._heard = now
            for kind, *content in self.child.receive():
                getattr(self, f"_on_{kind}")(*content)
        if not self.ended:
            self._watch(now)
        if self._status.live:
            self._drop_oldest()

    def stop(self) -> None:
        self.ended = True
        self.child.kill()

    def _open(self, settings: SourceSettings) -> None:
        self.child.channel.send("open", msgspec.to_builtins(settings))

    def _watch(self, now: float) -> None:
        timeout = self._settings.stream.stall_timeout
        if self.opened and 0 not in self._lent:  # it may be waiting for that slot
            self._heard = now
        if self.child.fate is None and now - self._heard > 0.5 and self.child.still_for(now) > timeout:  # noqa: SIM102
            if not self._status.live or self.child.is_stopped():  # a file in real time may have a long pause
                self.child.kill(f"made no progress for {timeout:g} s")
        if self.child.fate:
            try:
                self.child.restart()
            except IrisgateError as error:
                self.error, self.ended = error, True

    def _drop_oldest(self) -> None:
        stale = time.monotonic() - STALE_SECONDS
        while len(self.waiting) > self._settings.stream.live_backlog or (
            self.waiting and self.waiting[0].captured < stale and not (self.ended and len(self.waiting) == 1)
        ):
            outcome = self.waiting.popleft()
            self._free.add(outcome.slot)
            self._count_drop(outcome.header)

    def _count_drop(self, header: dict[str, Any]) -> None:
        self._status.dropped += 1
        self._reset_missed |= header["reset"]

    def _on_opened(self, name: str, live: bool, reconnects: bool, length: int | None, details: dict[str, Any]) -> None:
        self.opened, self._status.live = True, live
        self.child.policy = PROCESSES["capture of a device" if reconnects else "capture"]
        self._status.source, self._status.length, self._status.source_details = name, length, details

    def _on_frame(self, slot: int | None, header: dict[str, Any], captured: float) -> None:
        if slot is None:
            self._count_drop(header)
        else:
            self._lent.remove(slot)
            self.waiting.append(Outcome(self._slots.frame(slot, header), slot, header, captured))

    def _on_warning(self, text: str) -> None:
        self._status.warn(text)

    def _on_lost(self, text: str, exit_status: int) -> None:
        self.error = error_from(text, exit_status)
        self.stop()

    def _on_ended(self) -> None:
        self.stop()
