"""Video files."""

from collections.abc import Generator
from pathlib import Path

import av
from av.container import InputContainer

from ...configs.source import SourceSettings
from ...errors import InputError
from ..frame import Frame
from ..source import Source
from .depth import FILE_LOOKAHEAD, with_steady_depth
from .names import source_name
from .video_decoding import DECODER_OPTIONS, decode_frames, video_stream
from .video_packets import Account

# A file may end this many frame intervals before its stated duration: muxers differ on the last frame's length.
END_TOLERANCE = 1.5


def open_video(path: Path, settings: SourceSettings) -> Source:
    name = source_name(path)
    length = _count_frames(path, name) if settings.timestamps else None
    return video_source(_open(path, name), name, settings, length)


def video_source(container: InputContainer, name: str, settings: SourceSettings, length: int | None = None) -> Source:
    """Gives every frame that can be read, and only then raises if the video was cut off or damaged."""
    stream, warnings = video_stream(container, name), []
    frames = _whole(container, name, settings.bits)
    if settings.bits is None:
        frames = with_steady_depth(frames, warnings, FILE_LOOKAHEAD)
    return Source(name, frames, length=length or stream.frames or None, warnings=warnings)


def _open(path: Path, name: str) -> InputContainer:
    try:
        # "file:" keeps a colon in the name from being read as a protocol; the list keeps a playlist off the network.
        return av.open(
            f"file:{path.absolute()}",
            container_options={"protocol_whitelist": "file"},
            options=dict(DECODER_OPTIONS),
        )
    except av.FFmpegError as error:
        with path.open("rb") as file:
            is_mp4 = file.read(8).endswith(b"ftyp")
        cause = "is cut off or damaged: its index is missing" if is_mp4 else "is not a video or image that can be read"
        raise InputError(f"{name} {cause}") from error


def _count_frames(path: Path, name: str) -> int:
    """A header's count may be missing, and includes frames that an edit list hides or an AVI dropped."""
    with _open(path, name) as container:
        try:
            packets = container.demux(video_stream(container, name))
            return sum(1 for packet in packets if packet.size and not packet.is_discard)
        except av.FFmpegError as error:
            raise InputError(f"{name} is damaged ({error.strerror}), so timestamps cannot be matched to it") from error


def _whole(container: InputContainer, name: str, bits: int | None) -> Generator[Frame]:
    account = Account()
    with container:
        stated_end = _stated_end(container, name)
        try:
            yield from decode_frames(container, name, bits, account)
        except av.FFmpegError:
            account.note_damage()
    if account.frames == 0:
        raise InputError(f"{name} is cut off or damaged: no frame of it can be read")
    if stated_end - account.reached > END_TOLERANCE * account.longest_step and stated_end:
        where = f"after {account.frames} frames, at {account.reached:.2f} s of {stated_end:.2f} s"
        raise InputError(f"{name} is cut off: it ends {where}")
    if account.damaged_at is not None:
        raise InputError(f"{name} is cut off or damaged near frame {account.damaged_at}; what could be read was used")


def _stated_end(container: InputContainer, name: str) -> float:
    """In seconds; 0 where the header does not say."""
    stream = video_stream(container, name)
    if container.format.name == "avi":  # FFmpeg shortens a cut AVI's duration to fit the file, but not its count
        return float(stream.frames * (stream.time_base or 0))
    if stream.frames and stream.duration:
        return float(((stream.start_time or 0) + stream.duration) * (stream.time_base or 0))
    return (container.duration or 0) / av.time_base if container.format.name.startswith("matroska") else 0.0
