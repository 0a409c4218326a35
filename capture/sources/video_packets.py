"""From a container's packets to pictures in the order shown, noticing the damage that FFmpeg passes over."""

import heapq
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

import av
import av.logging
from av.container import InputContainer
from av.error import FFmpegError
from av.video.frame import VideoFrame
from av.video.stream import VideoStream


@dataclass(slots=True)
class Account:
    damaged_at: int | None = None  # the number of the first frame at or after any damage
    frames: int = 0
    packets: int = 0
    reached: int = 0  # the end of the latest packet, in the stream's time base
    longest_step: float = 0.0  # seconds between frames

    def note_damage(self) -> None:
        if self.damaged_at is None:
            self.damaged_at = self.frames


def decode_pictures(
    container: InputContainer, stream: VideoStream, account: Account
) -> Generator[tuple[int | None, VideoFrame | None]]:
    """Timestamps and pictures. A damaged picture is None, and so are those predicted from it, up to a key frame."""
    tainted = False
    for stamp, picture in _in_order(container, stream, account):
        tainted = picture is None or picture.is_corrupt or (tainted and not picture.key_frame)
        if tainted:
            account.note_damage()
        yield stamp, None if tainted else picture


def _in_order(
    container: InputContainer, stream: VideoStream, account: Account
) -> Generator[tuple[int | None, VideoFrame | None]]:
    # AVI keeps its times in the order stored. With B-frames that is not the order shown.
    by_position = container.format.name == "avi" and stream.codec_context.has_b_frames
    stored: list[int | None] = []
    broken: list[int] = []  # a heap of the timestamps of bad packets whose turn has not come
    for packet in _packets(container, stream, account):
        pictures, sound = _decode(stream, packet, container.format.name)
        stamp = packet.dts if by_position else packet.pts
        if not sound:
            account.note_damage()
            if stamp is not None:
                heapq.heappush(broken, stamp)
        if by_position and packet.size and (sound or pictures):
            stored.append(stamp)
        for picture in pictures:
            stamp = (stored.pop(0) if stored else None) if by_position else picture.pts
            intact = True
            while broken and stamp is not None and broken[0] <= stamp:
                if (lost := heapq.heappop(broken)) < stamp:
                    yield lost, None
                else:
                    intact = False
            yield stamp, picture if intact else None


def _packets(container: InputContainer, stream: VideoStream, account: Account) -> Generator[av.Packet]:
    packets = container.demux(stream)
    while True:
        with logged_errors() as errors:
            packet = next(packets, None)
        if any(origin in (container.format.name, "") for origin, _ in errors):  # a short read names no origin
            account.note_damage()
        if packet is None:
            return
        stamp = packet.dts if container.format.name == "avi" else packet.pts
        if stamp is not None:
            account.packets += 1
            account.reached = max(account.reached, stamp + (packet.duration or 1))
        yield packet


def _decode(stream: VideoStream, packet: av.Packet, container_format: str) -> tuple[list[VideoFrame], bool]:
    """The pictures that the packet releases, and whether the packet was sound."""
    try:
        with logged_errors() as errors:
            pictures = stream.decode(packet)
    except FFmpegError:
        return [], False
    # FFV1 and MJPEG report a broken frame only in the log. Other complaints are common in sound files.
    complained = any(origin == "ffv1" or "error y=" in message for origin, message in errors)
    # MPEG-TS also flags the place where two sound files were joined, so there the decoder is the judge.
    flagged = packet.is_corrupt and container_format != "mpegts"
    return pictures, not (flagged or complained)


@contextmanager
def logged_errors() -> Generator[list[tuple[str, str]]]:
    """FFmpeg skips over much damage and only logs it. At level PANIC, PyAV is silent but keeps the last error."""
    errors: list[tuple[str, str]] = []
    level, (before, _) = av.logging.get_level(), av.logging.get_last_error()
    av.logging.set_level(av.logging.PANIC if level is None else level)
    try:
        yield errors
    finally:
        av.logging.set_level(level)
    after, last = av.logging.get_last_error()
    if after > before and last:
        errors.append(last[1:])
