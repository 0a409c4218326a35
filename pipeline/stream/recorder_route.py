"""The run's side of the acknowledged route. The recorder sets the pace, and says when its last frame is on disk."""

from collections import deque
from typing import Any

import msgspec
import zmq

from ...configs.stream import StreamSettings
from ...errors import IrisgateError
from .outcome import Outcome
from .outlet import Numbering, Outlet, send_parts
from .sockets import Sockets
from .status import Status
from .wire import MAX_MAP_BYTES, Count, Draft, checked, frame_draft, unpack

# What may be sent and not yet acknowledged: enough to ride out a slow moment of the disk.
WINDOW_FRAMES = 24
WINDOW_BYTES = 64 << 20


class Ack(msgspec.Struct):
    frames: Count = 0  # written so far. The first `ack`, with none, is the recorder's hello
    closed: bool = False
    warning: str | None = None
    error: str | None = None


class RecorderRoute(Outlet):
    def __init__(self, sockets: Sockets, endpoint: str, run: str, settings: StreamSettings, status: Status) -> None:
        self._socket = sockets.bind(zmq.ROUTER, endpoint, sndhwm=0, maxmsgsize=MAX_MAP_BYTES)
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self.sockets = (self._socket,)
        self.ready = False
        self._settings, self._status = settings, status
        self._numbering = Numbering(run)
        self._recorder: bytes | None = None
        self._unacknowledged: deque[int] = deque()  # bytes of each
        self._acknowledged = status.recorded = 0
        self._heard = 0.0

    def send(self, outcome: Outcome) -> None:
        mode = self._settings.record_mode
        with_pixels = mode == "all" or (mode == "accepted" and outcome.finding.eye_count > 0)
        if with_pixels:
            self._send(self._numbering.pack(frame_draft(outcome.frame)))
        self._send(self._numbering.pack(outcome.result_draft()))
        self._unacknowledged.append(outcome.frame.pixels.nbytes if with_pixels else 0)
        self._check_window()

    def status(self, fields: dict[str, Any]) -> None:
        if fields["state"] == "running":
            self._send(self._numbering.pack(Draft("status", fields)))

    def end(self, outcome: str, error: str | None) -> None:
        self.finished = self._numbering.counts["status"] == 0  # a run that never started leaves no recording
        if not self.finished:
            self._send(self._numbering.pack_end(outcome, error))

    def service(self, readable: set[object], now: float) -> None:
        if not self._unacknowledged and self.finished:
            self._heard = now
        while self._socket in readable and self._socket.poll(0):
            sender, *parts = self._socket.recv_multipart()
            if self._recorder in (None, sender):
                self._accept(sender, checked(unpack(parts), Ack))
                self._heard = now
        if now - self._heard > self._settings.stall_timeout:
            raise IrisgateError(f"the recorder stalled: it wrote nothing for {self._settings.stall_timeout:g} s")

    def _accept(self, sender: bytes, ack: Ack) -> None:
        self._recorder, self.ready = sender, True
        while self._unacknowledged and self._acknowledged < ack.frames:
            self._unacknowledged.popleft()
            self._acknowledged += 1
        self._status.recorded = self._acknowledged
        self._check_window()
        if ack.warning:
            self._status.warn(ack.warning)
        if ack.error or (ack.closed and self._unacknowledged):
            raise IrisgateError(ack.error or "the recorder closed without the last frames")
        self.finished |= ack.closed

    def _check_window(self) -> None:
        self.blocked = len(self._unacknowledged) >= WINDOW_FRAMES or sum(self._unacknowledged) >= WINDOW_BYTES

    def _send(self, parts: list[bytes]) -> None:
        if self._recorder is not None:
            send_parts(self._socket, [self._recorder, *parts])
