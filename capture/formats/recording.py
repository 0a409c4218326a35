"""Reading a recording back as a source."""

import zlib
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import msgspec
import numpy as np

from ...errors import InputError
from ..frame import Frame
from ..source import Source
from ..sources.names import source_name
from .recording_layout import FORMAT, INDEX, MANIFEST, MAX_JSON_BYTES, VERSION, Line, Manifest, segment_name

BAD_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def is_recording(path: Path) -> bool:
    return (path / MANIFEST).is_file() and (path / INDEX).is_file()


def read_manifest(path: Path) -> Manifest:
    with (path / MANIFEST).open("rb") as file:
        text = file.read(MAX_JSON_BYTES).removeprefix(b"\xef\xbb\xbf")
    try:
        manifest = msgspec.json.decode(text, type=Manifest)
    except BAD_JSON as error:
        raise InputError(f"{source_name(path / MANIFEST)} is damaged: {error}") from error
    if manifest.format != FORMAT:
        raise InputError(f"{source_name(path)} is not an irisgate recording")
    if manifest.version != VERSION:
        raise InputError(f"{source_name(path)} is a recording of version {manifest.version}; upgrade irisgate")
    return manifest


def read_recording(path: Path) -> Source:
    """Frames come back with their recorded source, number and time."""
    name, manifest = source_name(path), read_manifest(path)
    if manifest.mode == "results":
        raise InputError(f"{name} was recorded with results only, so it cannot be replayed; they are in {INDEX}")
    warnings = []
    if manifest.frames is None:
        warnings.append(f"{name} was not closed: its run was killed or is still going, so its end may be missing")
    if manifest.error:
        warnings.append(f"{name} stopped early: {manifest.error}")
    length = manifest.frames if manifest.mode == "all" else None
    return Source(name, _frames(path, manifest), length=length, details=manifest.details, warnings=warnings)


def _frames(path: Path, manifest: Manifest) -> Generator[Frame]:
    lines = 0
    lost = lost_at_end = 0  # a killed recorder loses only frames at the end; any other loss is damage
    after_gap = False
    with closing(_Videos(path)) as videos, (path / INDEX).open("rb") as index:
        while text := index.readline(MAX_JSON_BYTES):
            lines += 1
            try:
                line = msgspec.json.decode(text, type=Line)
                frame = line.stored and _frame(line, videos, after_gap)
            except (*BAD_JSON, LookupError):
                frame = None
                lost_at_end += 1
            after_gap = frame is None
            if frame is not None:
                lost, lost_at_end = lost + lost_at_end, 0
                yield frame
    if manifest.frames is not None:
        lost += lost_at_end + max(manifest.frames - lines, 0)
    if lost:
        raise InputError(f"{source_name(path)} is damaged: {lost:,} of its frames could not be read")


def _frame(line: Line, videos: "_Videos", after_gap: bool) -> Frame:
    """Raises LookupError if its pixels are missing, or are not the ones that were recorded."""
    stored = line.stored
    assert stored is not None
    origin = line.source, line.frame, line.time, line.time_source, stored.reset or after_gap, stored.side
    if stored.segment is None:
        return Frame(np.zeros((1, 1), np.uint8), 8, *origin, fault=line.detail or "unreadable")
    pixels = videos.picture(stored.segment, stored.pts)
    expected = (line.height, line.width), 1 if stored.bits == 8 else 2, stored.crc32
    if (pixels.shape, pixels.itemsize, zlib.crc32(pixels.data)) != expected:
        raise LookupError
    return Frame(pixels, stored.bits, *origin)


class _Videos:
    """Reads the segments forwards."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._segment: int | None = None
        self._pictures: Generator[tuple[int, np.ndarray]] | None = None
        self._current: tuple[int, np.ndarray] | None = None

    def picture(self, segment: int, pts: int) -> np.ndarray:
        if segment != self._segment or self._pictures is None:
            self.close()
            self._segment, self._pictures = segment, _decode(self._folder / segment_name(segment))
            self._current = next(self._pictures, None)
        while self._current and self._current[0] < pts:
            self._current = next(self._pictures, None)
        if self._current is None or self._current[0] != pts:
            raise LookupError
        return self._current[1]

    def close(self) -> None:
        if self._pictures:
            self._pictures.close()


def _decode(path: Path) -> Generator[tuple[int, np.ndarray]]:
    """Whatever can be read of one segment. The index tells what is missing."""
    import av
    from av.error import FFmpegError

    from ..pixels import MAX_PIXELS

    limits = {"max_pixels": str(MAX_PIXELS), "codec_whitelist": "ffv1"}
    with (
        suppress(FFmpegError, OSError),
        av.open(f"file:{path}", format="matroska", options=limits) as container,
    ):
        streams = container.streams.video
        if not streams or streams[0].codec_context is None or streams[0].codec_context.name != "ffv1":
            return
        streams[0].codec_context.options = {**limits}
        streams[0].codec_context.thread_count = 1
        for packet in container.demux(streams[0]):
            with suppress(FFmpegError):
                for picture in streams[0].decode(packet):
                    if picture.pts is not None and picture.format.name in ("gray", "gray16le"):
                        yield picture.pts, np.ascontiguousarray(picture.to_ndarray())
