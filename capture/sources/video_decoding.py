"""The frames of an open container, each with its number and time."""

from collections.abc import Generator
from dataclasses import replace

from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from ...errors import InputError
from ..frame import Frame
from ..pixels import MAX_PIXELS, check_size, unreadable
from .video_packets import Account, decode_pictures
from .video_pixels import display_matrix, grey_frame, upright

# FFmpeg will render text, and any bytes with the right suffix, as a terminal's screen.
TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
THREADED_PIXELS = 1_000_000  # below this, decoding threads cost more than they give
COLOUR_INTERVAL = 64  # frames between looks for colour
FALLBACK_RATE = 25
DAMAGED = "the video is damaged at this frame"


def video_stream(container: InputContainer, name: str) -> VideoStream:
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams or container.format.name in TEXT_FORMATS:
        raise InputError(f"{name} holds no video")
    if streams[0].codec_context is None:
        raise InputError(f"{name}: there is no decoder for its video")
    try:
        check_size(streams[0].codec_context.width, streams[0].codec_context.height)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return streams[0]


def decode_frames(
    container: InputContainer, name: str, bits: int | None, account: Account, live: bool = False
) -> Generator[Frame]:
    """A damaged frame keeps its place and number, with a `fault`: concealed pixels are a guess."""
    stream = video_stream(container, name)
    decoder = stream.codec_context
    decoder.options = dict(DECODER_OPTIONS)
    if decoder.width * decoder.height < THREADED_PIXELS:
        decoder.thread_count = 1
    elif not live:  # each frame thread adds a frame of delay
        decoder.thread_type = "AUTO"
    clock, matrix, first = _Clock(container, stream, account), None, True
    for stamp, picture in decode_pictures(container, stream, account):
        number = account.frames
        if picture is None:
            frame = unreadable(DAMAGED)
        else:
            matrix, first = display_matrix(picture) if first else matrix, False
            frame = upright(grey_frame(picture, bits, number % COLOUR_INTERVAL == 0), matrix)
        time, time_source = clock.time_of(stamp)
        account.frames += 1
        yield replace(frame, source=name, number=number, time=time, time_source=time_source, reset=not number)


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
