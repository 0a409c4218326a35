"""Video files."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import av
from av.container import InputContainer
from av.error import FFmpegError
from av.video.stream import VideoStream

from ...configs.source import SourceSettings
from ...errors import InputError
from ..frame import Frame
from ..source import Source
from .depth import FILE_LOOKAHEAD, with_steady_depth
from .names import source_name
from .video_decoding import DECODER_OPTIONS, decode_frames, video_stream
from .video_packets import Account, logged_errors

# Frame intervals by which Matroska may end before its stated duration: muxers differ on the last frame's length.
END_TOLERANCE = 1.5


def open_video(path: Path, settings: SourceSettings) -> Source:
    name = source_name(path)
    with logged_errors() as errors:
        container = _open(path, name)
    # Opening reads ahead, and so may be the one to meet a fault. Other demuxers' complaints here are often harmless.
    faulty = container.format.name.startswith("matroska") and any(
        origin in (container.format.name, "") for origin, _ in errors
    )
    source = video_source(container, name, settings, faulty)
    return replace(source, length=_count_frames(path, name)) if settings.timestamps else source


def video_source(container: InputContainer, name: str, settings: SourceSettings, faulty: bool = False) -> Source:
    """Gives every frame that can be read, and only then raises if the video was cut off or damaged."""
    stream, warnings = video_stream(container, name), []
    frames = _whole(container, name, settings.bits, faulty)
    if settings.bits is None:
        frames = with_steady_depth(frames, warnings, FILE_LOOKAHEAD)
    return Source(name, frames, length=stream.frames or None, warnings=warnings)


def _open(path: Path, name: str) -> InputContainer:
    try:
        # "file:" keeps a colon in the name from being read as a protocol; the list keeps a playlist off the network.
        return av.open(
            f"file:{path.absolute()}",
            container_options={"protocol_whitelist": "file"},
            options=dict(DECODER_OPTIONS),
        )
    except FFmpegError as error:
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
        except FFmpegError as error:
            raise InputError(f"{name} is damaged ({error.strerror}), so timestamps cannot be matched to it") from error


def _whole(container: InputContainer, name: str, bits: int | None, faulty: bool) -> Generator[Frame]:
    account = Account()
    with container:
        try:
            yield from decode_frames(container, name, bits, account)
        except FFmpegError:
            account.note_damage()
        cut = _ends_early(container, video_stream(container, name), account)
    if account.frames == 0:
        raise InputError(f"{name} is cut off or damaged: no frame of it can be read")
    if cut:
        raise InputError(f"{name} is cut off: it ends after {account.frames} frames")
    if account.damaged_at is not None:
        raise InputError(f"{name} is cut off or damaged near frame {account.damaged_at}; what could be read was used")
    if faulty:
        raise InputError(f"{name} is cut off or damaged; the {account.frames} frames that could be read were used")


def _ends_early(container: InputContainer, stream: VideoStream, account: Account) -> bool:
    """By whatever the header promises exactly. A duration is no use beside sound, which may last longer."""
    if container.format.name.startswith("mov"):
        return account.packets < len(stream.index_entries)
    if container.format.name == "avi":  # it counts slots, and one frame may fill several
        return stream.frames - account.reached >= round(account.longest_step / (stream.time_base or 1))
    if container.format.name.startswith("matroska") and len(container.streams) == 1:
        missing = (container.duration or 0) / av.time_base - account.reached * (stream.time_base or 0)
        return missing > END_TOLERANCE * account.longest_step
    return False
