"""Templates to and from the map that open-iris's `IrisTemplate.serialize()` returns."""

import base64
from typing import Any

import numpy as np

from ...errors import InputError
from .template import Template

VERSION = "open-iris-v0.1"
THEIR_VERSION = "v0.1"
RINGS, COLUMNS = 16, 256
BITS_PER_PROBE = 4  # two filters, each with a real and an imaginary part
PACKED_BYTES = RINGS * COLUMNS * BITS_PER_PROBE // 8
FIELDS = ("iris_codes", "mask_codes")


def from_rings(code: np.ndarray, mask: np.ndarray) -> Template:
    """From booleans ordered (ring, column, filter, real or imaginary). A column becomes one word."""
    columns = (bits.reshape(RINGS, COLUMNS, BITS_PER_PROBE).swapaxes(0, 1) for bits in (code, mask))
    return Template.from_bits(VERSION, *(bits.reshape(COLUMNS, 64) for bits in columns))


def to_serialised(template: Template) -> dict[str, str]:
    if template.version != VERSION:
        raise InputError(f"open-iris cannot read a {template.version} template; make it with --encoder open-iris")
    rings = (bits.reshape(COLUMNS, RINGS, BITS_PER_PROBE).swapaxes(0, 1) for bits in template.bits())
    texts = (base64.b64encode(np.packbits(bits).tobytes()).decode() for bits in rings)
    return {**dict(zip(FIELDS, texts, strict=True)), "iris_code_version": THEIR_VERSION}


def from_serialised(fields: Any) -> Template:
    """`fields` is parsed JSON that nobody has checked. Other keys in it are ignored."""
    if not isinstance(fields, dict) or not {*FIELDS, "iris_code_version"} <= fields.keys():
        raise InputError("an open-iris template has the keys iris_codes, mask_codes and iris_code_version")
    if (version := fields["iris_code_version"]) != THEIR_VERSION:
        raise InputError(f"open-iris template version {version!r:.40} is unknown; this release reads {THEIR_VERSION}")
    return from_rings(*(_unpacked(fields[name], name) for name in FIELDS))


def _unpacked(text: Any, name: str) -> np.ndarray:
    try:
        packed = base64.b64decode(text, validate=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} of an open-iris template is not base64 text") from error
    if len(packed) != PACKED_BYTES:
        raise InputError(f"{name} of an open-iris template holds {len(packed)} bytes, not {PACKED_BYTES}")
    return np.unpackbits(np.frombuffer(packed, np.uint8))
