"""Network streams: RTSP, and MJPEG over HTTP.

FFmpeg's exceptions carry the URL with its password, so only their `strerror` is used, and they are never chained.
"""

import errno
import time
from collections.abc import Generator
from dataclasses import replace

import av
from av.container import InputContainer
from av.error import ExitError, FFmpegError, HTTPUnauthorizedError, InvalidDataError

from ...configs.source import SourceSettings
from ...errors import InputError, IrisgateError
from ..frame import Frame
from ..source import Source
from .depth import LIVE_LOOKAHEAD, with_steady_depth
from .names import escape_login, source_name
from .video import video_source
from .video_decoding import DECODER_OPTIONS, decode_frames, video_stream
from .video_packets import Account

SCHEMES = ("rtsp", "rtsps", "http", "https")
OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,udp,rtp",  # a server's playlist must not name local files
    "tls_verify": "1",
    "allowed_media_types": "video",
    # By default FFmpeg studies a stream for seconds, and every frame after that would be as late.
    "probesize": "32",
    "analyzeduration": "1",
    "fpsprobesize": "0",
}
CAUSES = {
    HTTPUnauthorizedError: "the user name or password is missing or wrong",
    ExitError: "no answer in time",
    InvalidDataError: "what it sends is not video",
}


def open_stream(url: str, settings: SourceSettings) -> Source:
    name = source_name(url)
    scheme, _, address = url.partition("://")
    if scheme.lower() not in SCHEMES:
        raise InputError(f"{name}: a stream's URL starts with one of {', '.join(f'{known}://' for known in SCHEMES)}")
    options = OPTIONS | DECODER_OPTIONS | {"rtsp_transport": settings.rtsp_transport}
    if settings.ca_file:
        options["ca_file"] = settings.ca_file
    try:
        container = av.open(escape_login(f"{scheme.lower()}://{address}"), options=options, timeout=settings.timeout)
    except FFmpegError as error:
        untrusted = scheme.lower().endswith("s") and error.errno == errno.EIO  # all that FFmpeg says of a handshake
        cause = "TLS failed; if its certificate is self-signed, set source.ca_file" if untrusted else _cause(error)
        raise IrisgateError(f"{name} could not be opened: {cause}") from None
    if (
        container.format.name != "rtsp" and container.duration and (container.size or 0) > 0
    ):  # a finished file on a server
        return video_source(container, name, settings)
    video_stream(container, name)
    frames, warnings = _frames(container, name, settings.bits), []
    if settings.bits is None:
        frames = with_steady_depth(frames, warnings, LIVE_LOOKAHEAD)
    return Source(name, frames, live=True, reconnects=True, warnings=warnings)


def _frames(container: InputContainer, name: str, bits: int | None) -> Generator[Frame]:
    # MJPEG over HTTP carries no times; FFmpeg would make them up at 25 a second.
    on_arrival = "jpeg" in container.format.name
    cause = "the server ended the stream"
    try:
        with container:
            for frame in decode_frames(container, name, bits, Account(), live=True):
                yield replace(frame, time=time.monotonic(), time_source="host") if on_arrival else frame
    except FFmpegError as error:
        cause = _cause(error)
    raise IrisgateError(f"{name} stopped giving frames: {cause}")


def _cause(error: FFmpegError) -> str:
    return next((words for kind, words in CAUSES.items() if isinstance(error, kind)), str(error.strerror))
