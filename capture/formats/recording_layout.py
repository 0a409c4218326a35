"""What a recording's folder holds. docs/recordings.md specifies it."""

from typing import Annotated, Any

import msgspec

from ..frame import Side

FORMAT = "irisgate-recording"
VERSION = 1
MANIFEST = "recording.json"
INDEX = "frames.jsonl"
MAX_JSON_BYTES = 1 << 20  # of the manifest, and of one line

Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)]


class Manifest(msgspec.Struct):
    format: str
    version: int
    mode: str = "all"
    source: str = ""
    started: str | None = None
    started_monotonic: float | None = None
    details: dict[str, Any] = {}
    pipeline: dict[str, Any] = {}
    frames: Count | None = None  # lines in the index; None until the recording is closed
    error: str | None = None  # why it stopped early


class Stored(msgspec.Struct):
    """Where a frame's pixels are, and what else the gate needs to do the same again."""

    segment: Count | None  # None for a picture that could not be read
    pts: Count  # its time stamp in that segment, in milliseconds
    crc32: int
    bits: Annotated[int, msgspec.Meta(ge=8, le=16)]
    reset: bool
    side: Side | None


class Line(msgspec.Struct):
    """The part of a line that a replay needs. The rest is the frame's result."""

    source: str
    frame: Count
    time: float
    time_source: str
    width: Annotated[int, msgspec.Meta(ge=1)]
    height: Annotated[int, msgspec.Meta(ge=1)]
    detail: str | None = None
    stored: Stored | None = None


def segment_name(number: int) -> str:
    return f"video-{number:06d}.mkv"
