"""From a SOURCE as the user types it to frames. Each kind's libraries are imported only when it is opened."""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ...configs.source import SourceSettings
from ...errors import InputError
from ..frame import Frame
from ..source import Source
from .names import is_url, source_name
from .timeline import between, looped, paced

DEMO = re.compile(r"demo(?::([0-9]{1,18}))?")
CAMERA_PREFIXES = ("camera:", "/dev/video", "/dev/v4l/")
GENICAM_PREFIX = "genicam:"


def open_source(spec: str, settings: SourceSettings) -> Source:
    """Raises InputError if `spec` or a setting is wrong, and IrisgateError if a camera or stream cannot be reached.

    Reading raises the same: InputError after the last readable frame of a damaged file, and IrisgateError when a
    camera or stream is lost. A source that `reconnects` ends in no other way, unless the settings give an `end`.
    """
    if is_device(spec) and (settings.loop > 1 or settings.timestamps):
        raise InputError(f"--loop and --timestamps are for files, and {source_name(spec)} is live")
    source = _one_pass(spec, settings)
    frames = source.frames
    if not source.live:
        frames = _started(frames)
    if settings.loop > 1:
        frames = looped(frames, lambda: _one_pass(spec, settings).frames, settings.loop)
    if settings.realtime and not source.live:
        frames = paced(frames)
    length = source.length * settings.loop if source.length and not (settings.start or settings.end) else None
    return replace(source, frames=frames, live=source.live or settings.realtime, length=length)


def is_device(spec: str) -> bool:
    """Whether `spec` names a camera or a network stream, without opening it."""
    return spec.startswith((*CAMERA_PREFIXES, GENICAM_PREFIX)) or is_url(spec)


def _one_pass(spec: str, settings: SourceSettings) -> Source:
    source = _open(spec, settings)
    frames = _finished(source, settings)
    if settings.timestamps:
        from .timestamps import with_timestamps

        frames = with_timestamps(frames, source, settings)
    if settings.start or settings.end:
        frames = between(frames, settings.start, settings.end)
    # A recording brings the orientation that it was made with.
    turned = settings.rotate != 0 or settings.flip != "none"
    orientation = {"rotate": settings.rotate, "flip": settings.flip}
    details = source.details | orientation if turned else orientation | source.details
    return replace(source, frames=frames, details=details)


def _open(spec: str, settings: SourceSettings) -> Source:
    if demo := DEMO.fullmatch(spec):
        from .demo import open_demo

        return open_demo(spec, int(demo[1] or 0))
    if spec.startswith(CAMERA_PREFIXES):
        from .camera import open_camera

        return open_camera(spec, settings)
    if spec.startswith(GENICAM_PREFIX):
        from .genicam import open_genicam

        return open_genicam(spec, settings)
    if is_url(spec):
        from .network import open_stream

        return open_stream(spec, settings)
    try:
        return _open_path(spec, settings)
    except OSError as error:
        raise InputError(f"{source_name(spec)}: {error.strerror}") from None


def _open_path(spec: str, settings: SourceSettings) -> Source:
    from .images import is_still, open_folder, open_still

    path = Path(spec)
    if not spec or not path.exists():
        raise InputError(
            f"{source_name(spec)}: no such file or folder; a source may also be camera:N, genicam:N, a URL or demo"
        )
    if path.is_dir():
        from ..formats.recording import is_recording, read_recording

        return read_recording(path) if is_recording(path) else open_folder(path, settings)
    if path.is_file() and path.stat().st_size == 0:
        raise InputError(f"{source_name(path)} is empty")
    if is_still(path):
        return open_still(path, settings)
    from .video import open_video

    return open_video(path, settings)


def _finished(source: Source, settings: SourceSettings) -> Generator[Frame]:
    from ..pixels import COLOUR_WARNING, oriented

    with closing(source.frames):
        for frame in source.frames:
            if frame.colour and COLOUR_WARNING not in source.warnings:
                source.warnings.append(COLOUR_WARNING)
            yield oriented(frame, settings)


def _started(frames: Generator[Frame]) -> Generator[Frame]:
    """Read the first frame now, so that a bad file is refused before any output is made."""
    ahead = [frame] if (frame := next(frames, None)) else []

    def resumed() -> Generator[Frame]:
        with closing(frames):
            if ahead:
                yield ahead.pop()
            yield from frames

    return resumed()
