"""The wire: `[topic, msgpack map, raw buffers...]`, as docs/protocol.md specifies it."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import msgpack
import msgspec
import numpy as np

from ...capture.frame import Frame, Side
from ...errors import InputError
from ..templates.template import Template

PROTOCOL = 1
MAX_PART_BYTES = 256 << 20  # above the largest frame that a source may give, at 16 bits
MAX_MAP_BYTES = 1 << 20  # a result with two eyes takes 7 kB
MAX_PARTS = 64
MAP_16 = 0xDE  # msgpack's mark for a map of over 15 entries

Count = Annotated[int, msgspec.Meta(ge=0)]
Length = Annotated[int, msgspec.Meta(ge=1)]


class Envelope(msgspec.Struct):
    """What every message of a stream carries."""

    run: str
    seq: Count


class Origin(Envelope):
    source: str
    frame: Count
    time: float


class FrameHeader(Origin):
    time_source: str
    width: Length
    height: Length
    bits: Annotated[int, msgspec.Meta(ge=8, le=16)]
    reset: bool
    side: Side | None
    fault: str | None


class PreviewHeader(FrameHeader):
    result: dict[str, Any]


class ResultHeader(Origin):
    reason: str | None
    eyes: list[dict[str, Any]]


class TemplateHeader(Origin):
    version: str


class EndHeader(Envelope):
    counts: dict[str, Count]
    outcome: str
    error: str | None


TOPICS: dict[str, type[Envelope]] = {
    "frame": FrameHeader,  # buffers: pixels, mask
    "result": ResultHeader,
    "template": TemplateHeader,  # buffers: code, mask
    "status": Envelope,
    "end": EndHeader,
    "preview": PreviewHeader,  # a frame with its result, at a screen's rate; sent only if asked for by name
}
DEFAULT_TOPICS = ("frame", "result", "template", "status", "end")
ENVELOPE_KEYS = ("protocol", "run", "seq", "captured")


class Draft(NamedTuple):
    """A message before a sender has numbered it."""

    topic: str
    fields: dict[str, Any]
    buffers: tuple[bytes, ...] = ()
    packed: bytes = b""  # more keys, as a map that is already in msgpack


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    fields: dict[str, Any]
    buffers: Sequence[bytes] = ()

    def content(self) -> dict[str, Any]:
        """The map without what the wire added: for a `result`, a line of `--jsonl`."""
        return {key: value for key, value in self.fields.items() if key not in ENVELOPE_KEYS}

    def pixels(self) -> np.ndarray:
        """Of a `frame`: the camera's own values."""
        return self._image(0, "<u2" if self._header().bits > 8 else "u1")

    def mask(self) -> np.ndarray:
        """Of a `frame`: 255 usable iris, 128 iris under a lash, shadow or reflection, else 0."""
        return self._image(1, "u1")

    def to_frame(self) -> Frame:
        header = self._header()
        origin = header.source, header.frame, header.time, header.time_source
        return Frame(self.pixels(), header.bits, *origin, header.reset, header.side, header.fault)

    def template(self) -> Template:
        if len(self.buffers) < 2:
            raise InputError("a template message needs two buffers: code and mask")
        return Template.from_bytes(self.fields.get("version", ""), self.buffers[0], self.buffers[1])

    def _header(self) -> FrameHeader:
        return checked(self, FrameHeader)

    def _image(self, index: int, dtype: str) -> np.ndarray:
        header = self._header()
        size = header.width * header.height * np.dtype(dtype).itemsize
        if index >= len(self.buffers) or len(self.buffers[index]) != size:
            raise InputError(f"a frame message's buffers do not hold {header.width}x{header.height} pixels")
        # A copy, since numba compiles its kernels a second time for arrays that are read-only.
        return np.frombuffer(self.buffers[index], dtype).reshape(header.height, header.width).copy()


def pack(topic: str, fields: dict[str, Any], *buffers: bytes, packed: bytes = b"") -> list[bytes]:
    body = msgpack.Packer(buf_size=4096).pack({**fields, "protocol": PROTOCOL})
    return [topic.encode(), _joined(packed, body) if packed else body, *buffers]


def _joined(*maps: bytes) -> bytes:
    """Packed maps as one. A map is its count, in the first byte or in the two after MAP_16, and then its entries."""
    parts = [(int.from_bytes(one[1:3]), one[3:]) if one[0] == MAP_16 else (one[0] & 0x0F, one[1:]) for one in maps]
    return struct.pack(">BH", MAP_16, sum(count for count, _ in parts)) + b"".join(entries for _, entries in parts)


def unpack(parts: Sequence[bytes]) -> Message:
    """Any topic is accepted, so that requests and replies can use the same form."""
    if not 2 <= len(parts) <= MAX_PARTS:
        raise InputError(f"a message has a topic, a map and at most {MAX_PARTS - 2} buffers, not {len(parts)} parts")
    if len(parts[0]) + len(parts[1]) > MAX_MAP_BYTES:
        raise InputError(f"a message's map is over the limit of {MAX_MAP_BYTES} bytes")
    try:
        topic, fields = parts[0].decode(), msgpack.unpackb(parts[1], max_ext_len=0)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise InputError("a message is not a topic and a msgpack map") from error
    if not isinstance(fields, dict) or "protocol" not in fields:
        raise InputError("a message's second part is not a map with a protocol version")
    if fields["protocol"] != PROTOCOL:
        version = fields["protocol"] if isinstance(fields["protocol"], int) else "unknown"
        raise InputError(f"the other side speaks protocol {version}; this release speaks {PROTOCOL}")
    return Message(topic, fields, parts[2:])


def checked(message: Message, header: type[Any]) -> Any:
    try:
        return msgspec.convert(message.fields, header)
    except msgspec.ValidationError as error:
        raise InputError(f"bad {message.topic!r:.40} message: {error}") from error


def unpack_stream(parts: Sequence[bytes]) -> Message:
    """A message of a stream, with the keys that its topic must have."""
    message = unpack(parts)
    checked(message, TOPICS.get(message.topic, Envelope))
    return message


def frame_draft(frame: Frame, *mask: bytes) -> Draft:
    height, width = frame.pixels.shape
    fields = {
        "source": frame.source,
        "frame": frame.number,
        "time": frame.time,
        "time_source": frame.time_source,
        "width": width,
        "height": height,
        "bits": frame.bits,
        "reset": frame.reset,
        "side": frame.side,
        "fault": frame.fault,
    }
    return Draft("frame", fields, (frame.pixels.tobytes(), *mask))


def template_draft(result: dict[str, Any], index: int, template: Template) -> Draft:
    """The message for eye number `index` of a result's map."""
    eye = result["eyes"][index]
    fields = {
        "source": result["source"],
        "frame": result["frame"],
        "time": result["time"],
        "eye": index,
        "track": eye["track"],
        "side": eye["side"],
        "version": template.version,
        "quality": {**eye["quality"], "openness": eye["openness"]},
    }
    return Draft("template", fields, (template.code.tobytes(), template.mask.tobytes()))


def template_line(draft: Draft) -> dict[str, Any]:
    """A template as a line of JSON, in which bytes become base64."""
    return draft.fields | {"code": draft.buffers[0], "mask": draft.buffers[1]}
