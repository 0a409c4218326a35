"""Iris image records after ISO/IEC 19794-6: the 2011 and 2005 editions are read, and 2011 is written."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import IntEnum
from io import BytesIO
from struct import Struct
from typing import Any, BinaryIO

import numpy as np

from ...errors import InputError
from ..frame import Frame, Side
from ..pixels import check_size, frame_from_array
from .picture import decode_pages

MAGIC = b"IIR\0"
VERSION_2011, VERSION_2005 = b"020\0", b"010\0"
SIDES: dict[int, Side] = {1: "right", 2: "left"}
BASE, FLIPPED = 1, 2  # the values of a two-bit orientation field
UNDEFINED = 0xFFFF
RAW_FORMATS = (2, 4)  # grey, and the 2005 edition's RGB
JPEG_LS_FORMATS_2005 = (10, 12)

SIGNATURE = Struct(">4s4sI")  # magic, version, length of the record
GENERAL = Struct(">HBB")  # representations, certification flag, eyes
CAPTURE = Struct(">IH5BHBHHB")  # length, date and time, technology, vendor, device, quality blocks
QUALITY = Struct(">BHH")  # score, vendor, algorithm
# Number, eye, type, format, properties; width, height, depth; range, roll, uncertainty; iris x, y, diameter; length.
IMAGE = Struct(">H4BHHB3H6HI")
# Device, eyes, header length, properties, iris diameter, format, width, height, depth, polar or not, device's id.
GENERAL_2005 = Struct(">HBHHHHHHBB16s")
EYE_2005 = Struct(">BH")  # side, images
IMAGE_2005 = Struct(">HBHHI")  # number, quality, roll, its uncertainty, length


class ImageType(IntEnum):
    VGA = 2
    CROPPED = 3
    MASKED = 7


class ImageFormat(IntEnum):
    RAW = 2
    JPEG2000 = 10
    PNG = 14


@dataclass(frozen=True, slots=True)
class Representation:
    """One picture of a record, still encoded."""

    image: bytes
    raw: bool
    width: int
    height: int
    depth: int
    side: Side | None
    properties: int  # both editions keep the horizontal orientation in bits 0-1, and the vertical in bits 2-3

    def frame(self, bits: int | None = None) -> Frame:
        pixels = self._raw_pixels() if self.raw else next(decode_pages(BytesIO(self.image)))
        if self.properties & 3 == FLIPPED:
            pixels = pixels[:, ::-1]
        if self.properties >> 2 & 3 == FLIPPED:
            pixels = pixels[::-1]
        stated = self.depth if self.raw and 8 < self.depth < 16 else None
        return replace(frame_from_array(pixels, bits or stated), side=self.side)

    def _raw_pixels(self) -> np.ndarray:
        check_size(self.width, self.height)
        count = self.width * self.height
        layouts = {count: "u1", 2 * count: ">u2", 3 * count: "u1"}
        if not count or len(self.image) not in layouts:
            raise InputError(f"the ISO record's {len(self.image)} bytes are not a raw {self.width}x{self.height} image")
        return np.frombuffer(self.image, layouts[len(self.image)]).reshape(self.height, self.width, -1).copy()


def read_representations(file: BinaryIO) -> Generator[Representation]:
    """The stated lengths of the record and of its representations are not used: NIST's own sample has one wrong."""
    magic, version, _ = _fields(file, SIGNATURE)
    if magic != MAGIC or version not in (VERSION_2011, VERSION_2005):
        raise InputError("not an ISO/IEC 19794-6 record of the 2011 or 2005 edition")
    empty = True
    for representation in _read_2011(file) if version == VERSION_2011 else _read_2005(file):
        empty = False
        yield representation
    if empty:
        raise InputError("the ISO record holds no image")


def pack_record(
    image: bytes,
    size: tuple[int, int],
    iris: tuple[float, float, float],
    *,
    image_type: ImageType,
    image_format: ImageFormat,
    side: Side | None,
    quality: int,
    captured: datetime,
) -> bytes:
    """A 2011 record of one encoded 8-bit image. `iris` is the centre and radius in that image, `captured` is in UTC."""
    eye = {name: code for code, name in SIDES.items()}.get(side or "", 0)
    length = CAPTURE.size + QUALITY.size + IMAGE.size + len(image)
    # Orientation is known; whether the source was ever compressed is not.
    properties = BASE | BASE << 2
    place = [max(1, round(value)) for value in (iris[0], iris[1], 2 * iris[2]) for _ in ("smallest", "largest")]
    return b"".join(
        (
            SIGNATURE.pack(MAGIC, VERSION_2011, SIGNATURE.size + GENERAL.size + length),
            GENERAL.pack(1, 0, 1 if eye else 0),
            CAPTURE.pack(length, *captured.timetuple()[:6], captured.microsecond // 1000, 0, 0, 0, 1),
            QUALITY.pack(quality, 0, 0),
            IMAGE.pack(
                1, eye, image_type, image_format, properties, *size, 8, 0, UNDEFINED, UNDEFINED, *place, len(image)
            ),
            image,
        )
    )


def _read_2011(file: BinaryIO) -> Generator[Representation]:
    representations, _, _ = _fields(file, GENERAL)
    for _ in range(representations):
        *_, quality_blocks = _fields(file, CAPTURE)
        _take(file, quality_blocks * QUALITY.size)
        _, eye, _, image_format, properties, width, height, depth, *_, length = _fields(file, IMAGE)
        raw = image_format in RAW_FORMATS
        yield Representation(_take(file, length), raw, width, height, depth, SIDES.get(eye), properties)


def _read_2005(file: BinaryIO) -> Generator[Representation]:
    _, eyes, header, properties, _, image_format, width, height, depth, polar, _ = _fields(file, GENERAL_2005)
    if header != SIGNATURE.size + GENERAL_2005.size:
        raise InputError("the ISO record's header is damaged, or it is an INCITS 379 record")
    if polar or image_format in JPEG_LS_FORMATS_2005:
        raise InputError(f"the ISO record holds a {'polar' if polar else 'JPEG-LS'} image, which cannot be read")
    raw = image_format in RAW_FORMATS
    for _ in range(eyes):
        eye, images = _fields(file, EYE_2005)
        for _ in range(images):
            *_, length = _fields(file, IMAGE_2005)
            yield Representation(_take(file, length), raw, width, height, depth, SIDES.get(eye), properties)


def _fields(file: BinaryIO, layout: Struct) -> tuple[Any, ...]:
    return layout.unpack(_take(file, layout.size))


def _take(file: BinaryIO, length: int) -> bytes:
    """Checks first, since `read` allocates whatever length a damaged record asks for."""
    position = file.tell()
    if position + length > file.seek(0, 2):
        raise InputError("the ISO record is cut off")
    file.seek(position)
    return file.read(length)
