"""Turns a stream's messages into a recording, and stops cleanly before the disk is full."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from av.error import FFmpegError

from ...capture.formats.recording_writer import RecordingWriter
from ...configs.stream import StreamSettings
from ...errors import IrisgateError
from ...pipeline.stream.subscriber import are_of_one_frame
from ...pipeline.stream.wire import Message

MB = 1_000_000
DEFAULT_RESERVE = 200 * MB
LOW_SPACE = 5_000 * MB  # above the reserve: ten minutes or so of 640x480 video
CLOSING_BYTES, CLOSING_BYTES_PER_FRAME = 16_384, 32  # the manifest, and Matroska's index
SYNC_SECONDS = 0.5
DISK_FAULTS = (OSError, FFmpegError)


class Recorder:
    """Leaving it closes the recording, with the error that ended it, if any."""

    def __init__(self, folder: Path, settings: StreamSettings, warn: Callable[[str], object]) -> None:
        self._folder, self._settings, self._warn = folder, settings, warn
        self._writer = RecordingWriter(folder, settings.record_mode)
        self._reserve = min(DEFAULT_RESERVE, shutil.disk_usage(folder).total / 20)
        if settings.min_free_mb is not None:
            self._reserve = settings.min_free_mb * MB
        self._frame: Message | None = None
        self._described = self._warned = False
        self._synced = time.monotonic()
        self._run_error: str | None = None
        self.without_pixels = 0  # results that should have come with a frame, after the first that did
        self._has_pixels = False

    @property
    def frames(self) -> int:
        return self._writer.frames

    def take(self, message: Message) -> None:
        fields = message.fields
        try:
            if message.topic == "frame":
                self._frame = message
            elif message.topic == "result":
                self._add(message)
            elif message.topic == "end":
                self._run_error = fields["error"]
            elif message.topic == "status" and not self._described:
                self._described = True
                names = ("source", "started", "started_monotonic", "pipeline")
                self._writer.describe(details=fields["source_details"], **{name: fields[name] for name in names})
            if time.monotonic() - self._synced > SYNC_SECONDS:
                self._writer.sync()
                self._synced = time.monotonic()
        except DISK_FAULTS as error:
            raise self._stopped(str(error.strerror)) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is not None and isinstance(error.__cause__, DISK_FAULTS):
            with suppress(*DISK_FAULTS):  # the last frames may not be there, so it must not pass for closed
                self._writer.sync()
            return
        try:
            self._writer.close(str(error) if isinstance(error, IrisgateError) else self._run_error)
        except DISK_FAULTS as fault:
            raise self._stopped(str(fault.strerror)) from fault

    def _add(self, result: Message) -> None:
        mode, frame = self._settings.record_mode, None
        if mode == "all" or (mode == "accepted" and result.fields["eyes"]):
            if self._frame and are_of_one_frame(self._frame, result):
                frame, self._has_pixels = self._frame.to_frame(), True
            else:
                self.without_pixels += self._has_pixels
        self._check_space(frame.pixels.nbytes * 3 // 2 if frame else 0)  # noise grows in FFV1
        self._writer.add(result.content(), frame)

    def _check_space(self, frame_bytes: int) -> None:
        # Twice, since the muxer still holds the frame before.
        needed = 2 * frame_bytes + CLOSING_BYTES + CLOSING_BYTES_PER_FRAME * self.frames
        cap = self._settings.record_max_mb
        if cap is not None and self._writer.bytes + needed > cap * MB:
            raise self._stopped(f"it reached its size cap of {cap:g} MB")
        free = shutil.disk_usage(self._folder).free
        if free - needed < self._reserve:
            raise self._stopped(f"the disk is nearly full, with {free / MB:,.0f} MB of space left")
        if free < self._reserve + LOW_SPACE and not self._warned:
            self._warned = True
            self._warn(f"low space for {self._folder}: the recorder stops in {(free - self._reserve) / MB:,.0f} MB")

    def _stopped(self, cause: str) -> IrisgateError:
        return IrisgateError(f"the recorder stopped after {self.frames:,} frames in {self._folder}: {cause}")
