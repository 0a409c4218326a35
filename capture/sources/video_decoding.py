"""The frames of an open container, each with its time, and an account of what was damaged."""

import heapq
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import av
import av.logging
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from ...errors import InputError
from ..frame import Frame
from ..pixels import MAX_PIXELS, check_size, unreadable
from .video_pixels import display_matrix, grey_frame, upright

# FFmpeg will render text, and any bytes with the right suffix, as a terminal's screen.
TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
THREADED_PIXELS = 1_000_000  # below this, decoding threads cost more than they give
COLOUR_INTERVAL = 64  # frames between looks for colour
FALLBACK_RATE = 25
# FFV1 and MJPEG report a broken frame only in the log. Other decoder messages are common in sound files.
DAMAGE_MESSAGES = ("CRC mismatch", "error y=")
DAMAGED = "the video is damaged at this frame"


@dataclass(slots=True)
class Account:
    damaged_at: int | None = None  # the number of the first frame at or after any damage
    frames: int = 0
    reached: float = 0.0  # seconds on the container's clock, by the end of the latest packet of any stream
    longest_step: float = 0.0  # seconds between frames

    def note_damage(self) -> None:
        if self.damaged_at is None:
            self.damaged_at = self.frames


def video_stream(container: InputContainer, name: str) -> VideoStream:
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams or container.format.name in TEXT_FORMATS:
        raise InputError(f"{name} holds no video")
    if streams[0].codec_context is None:
        raise InputError(f"{name}: there is no decoder for its video")
    return streams[0]


def decode_frames(
    container: InputContainer, name: str, bits: int | None, account: Account, live: bool = False
) -> Generator[Frame]:
    """A damaged frame keeps its place and number, with a `fault`: concealed pixels are a guess."""
    stream = video_stream(container, name)
    decoder = stream.codec_context
    check_size(decoder.width, decoder.height)
    decoder.options = dict(DECODER_OPTIONS)
    if decoder.width * decoder.height < THREADED_PIXELS:
        decoder.thread_count = 1
    elif not live:  # each frame thread adds a frame of delay
        decoder.thread_type = "AUTO"
    clock, matrix = _Clock(container, stream, account), None
    for stamp, picture in _pictures(container, stream, account):
        number = account.frames
        if picture is None:
            account.note_damage()
            frame = unreadable(DAMAGED)
        else:
            matrix = display_matrix(picture) if number == 0 else matrix
            frame = upright(grey_frame(picture, bits, number % COLOUR_INTERVAL == 0), matrix)
        time, time_source = clock.time_of(stamp)
        account.frames += 1
        yield replace(frame, source=name, number=number, time=time, time_source=time_source, reset=not number)


def _pictures(
    container: InputContainer, stream: VideoStream, account: Account
) -> Generator[tuple[int | None, VideoFrame | None]]:
    """Timestamps and pictures in the order shown, with None for a picture that is damaged."""
    packets = container.demux()
    # AVI keeps the frames' times in the order stored. With B-frames that is not the order shown.
    by_position = container.format.name == "avi"
    waiting: list[int] = []  # a heap of the timestamps of packets that have given no picture yet
    started = False
    while True:
        with _logged_errors() as errors:
            packet = next(packets, None)
        if packet is None:
            return
        if any(origin == container.format.name for origin, _ in errors):
            account.note_damage()
        stamp = packet.dts if by_position else packet.pts
        if stamp is not None and packet.time_base is not None:
            account.reached = max(account.reached, float((stamp + (packet.duration or 0)) * packet.time_base))
        if packet.stream is not stream:
            continue
        pictures, sound = _decode(stream, packet)
        if not sound:
            account.note_damage()
        if stamp is not None and not packet.is_discard and (by_position or not sound):
            heapq.heappush(waiting, stamp)
        for picture in pictures:
            if by_position:
                stamp = heapq.heappop(waiting) if waiting else None
            else:
                stamp = picture.pts
                while waiting and stamp is not None and waiting[0] <= stamp:
                    if (lost := heapq.heappop(waiting)) < stamp and started:
                        yield lost, None
            started = True
            broken = picture.is_corrupt or (not sound and picture.pts == packet.pts)
            yield stamp, None if broken else picture
        if by_position and not sound and not pictures and waiting:
            yield heapq.heappop(waiting), None


def _decode(stream: VideoStream, packet: av.Packet) -> tuple[list[VideoFrame], bool]:
    """The pictures that the packet releases, and whether the packet was sound."""
    try:
        with _logged_errors() as errors:
            pictures = stream.decode(packet)
    except av.FFmpegError:
        return [], False
    complained = any(words in message for _, message in errors for words in DAMAGE_MESSAGES)
    return pictures, not (packet.is_corrupt or complained)


@contextmanager
def _logged_errors() -> Generator[list[tuple[str, str]]]:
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


class _Clock:
    """The container's times while they rise. A time that is missing, repeats or steps back is estimated."""

    def __init__(self, container: InputContainer, stream: VideoStream, account: Account) -> None:
        self._account = account
        self._unit = stream.time_base or 0
        self._invented = bool(container.format.flags & Flags.no_timestamps.value) or "_pipe" in container.format.name
        self._step = 1 / float(stream.guessed_rate or stream.average_rate or FALLBACK_RATE)
        self._last: float | None = None
        self._last_stated: float | None = None

    def time_of(self, stamp: int | None) -> tuple[float, str]:
        stated = None if stamp is None else float(stamp * self._unit)
        if self._last is None:
            time = stated or 0.0
        elif stated is None:
            time = self._last + self._step
        elif stated > self._last:
            time = stated
        elif self._last_stated is not None and stated > self._last_stated:  # the clock stepped back and runs on
            time = self._last + stated - self._last_stated
        else:
            time = self._last + self._step / 2  # short of the next frame's own time, which may well be right
        self._account.longest_step = max(self._account.longest_step, self._step, time - (self._last or time))
        self._last, self._last_stated = time, stated
        return time, "container" if time == stated and not self._invented else "estimated"
