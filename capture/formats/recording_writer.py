"""Writing a recording. Everything is appended as it comes, so a crash loses only the last moment."""

import os
import zlib
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
import msgspec

from ..frame import Frame
from .outputs import make_output_folder, open_output
from .recording_layout import FORMAT, INDEX, MANIFEST, VERSION, Manifest, Stored, segment_name

MILLISECOND = Fraction(1, 1000)
FULL_RANGE = 2  # FFmpeg's number for it
LONGEST_STEP_MS = 3_600_000
SEGMENT_FRAMES = 18_000  # the muxer keeps an entry for each frame until its file is closed
MUXER_OPTIONS = {"flush_packets": "1", "cluster_time_limit": "250"}
# Level 1 takes any size. With every frame a key frame, damage to one costs no other.
CODEC_OPTIONS = {"level": "1", "g": "1"}


class RecordingWriter:
    def __init__(self, folder: Path, mode: str = "all") -> None:
        make_output_folder(folder)
        self.frames = 0
        self.bytes = 0
        self._folder = folder
        self._manifest = Manifest(FORMAT, VERSION, mode)
        self._index = open_output(folder / INDEX)
        self._segment: _Segment | None = None
        self.describe()

    def describe(self, **fields: Any) -> None:
        """Set fields of the manifest, which is replaced in one step."""
        self._manifest = msgspec.structs.replace(self._manifest, **fields)
        draft = self._folder / f"{MANIFEST}.new"
        try:
            with open_output(draft, overwrite=True) as file:
                file.write(msgspec.json.format(msgspec.json.encode(self._manifest)) + b"\n")
                _sync(file)
            draft.replace(self._folder / MANIFEST)
        finally:
            draft.unlink(missing_ok=True)

    def add(self, result: dict[str, Any], frame: Frame | None) -> None:
        """Without `frame`, only the result is kept."""
        line = msgspec.json.encode(result | {"stored": frame and self._store(frame)}) + b"\n"
        self._index.write(line)
        self._index.flush()
        self.frames += 1
        self.bytes += len(line)

    def sync(self) -> None:
        """Make what was added so far survive a power cut."""
        if self._segment:
            _sync(self._segment.file)
        _sync(self._index)

    def close(self, error: str | None = None) -> None:
        with self._index:
            if self._segment:
                self._segment.close()
            _sync(self._index)
        self.describe(frames=self.frames, error=error)
        with suppress(OSError):  # Windows cannot open a folder, and has no need to
            folder = os.open(self._folder, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)

    def _store(self, frame: Frame) -> Stored:
        if frame.fault is not None:
            return Stored(None, 0, 0, frame.bits, frame.reset, frame.side)
        if self._segment is None or not self._segment.takes(frame):
            number = 0
            if self._segment:
                number = self._segment.number + 1
                self._segment.close()
            self._segment = _Segment(self._folder, number, frame)
        before = self._segment.file.tell()
        pts = self._segment.add(frame)
        self.bytes += self._segment.file.tell() - before
        return Stored(self._segment.number, pts, zlib.crc32(frame.pixels.data), frame.bits, frame.reset, frame.side)


class _Segment:
    """One Matroska file of FFV1, with frames of one size and depth."""

    def __init__(self, folder: Path, number: int, first: Frame) -> None:
        self.number = number
        self.file = open_output(folder / segment_name(number))
        self._kind = first.pixels.shape, first.pixels.dtype
        self._format = "gray" if first.pixels.itemsize == 1 else "gray16le"
        self._container = av.open(self.file, "w", format="matroska", container_options=MUXER_OPTIONS)
        self._stream = self._container.add_stream("ffv1", options=CODEC_OPTIONS)
        codec = self._stream.codec_context
        codec.height, codec.width = first.pixels.shape
        codec.pix_fmt, codec.color_range, codec.thread_count = self._format, FULL_RANGE, 1
        codec.time_base = self._stream.time_base = MILLISECOND
        self._count, self._pts = 0, -1
        self._origin = first.time

    def takes(self, frame: Frame) -> bool:
        return (frame.pixels.shape, frame.pixels.dtype) == self._kind and self._count < SEGMENT_FRAMES

    def add(self, frame: Frame) -> int:
        # Only for players: the index has the exact time, which may stand still, leap or step back.
        pts = (frame.time - self._origin) * 1000
        if not self._pts + 1 <= pts <= self._pts + LONGEST_STEP_MS:
            pts = self._pts + 1
            self._origin = frame.time - pts / 1000
        picture = av.VideoFrame.from_ndarray(frame.pixels, format=self._format)  # pyright: ignore[reportArgumentType]
        picture.pts = self._pts = round(pts)
        picture.time_base = MILLISECOND
        self._container.mux(self._stream.encode(picture))
        self.file.flush()
        self._count += 1
        return self._pts

    def close(self) -> None:
        if not self.file.closed:
            with self.file:
                self._container.mux(self._stream.encode(None))
                self._container.close()
                _sync(self.file)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
