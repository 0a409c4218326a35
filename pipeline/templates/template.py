"""An iris code with its mask, and the versions that exist."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...errors import InputError

WORD = np.dtype("<u8")


class Layout(NamedTuple):
    """What comparing two templates of one version takes."""

    columns: int  # one word for each direction around the iris
    max_shift: int  # columns of rotation tried each way
    typical_bits: int  # scores are normalised to this many compared bits; 0 keeps the plain Hamming distance
    min_bits: int  # a rotation that compares fewer bits says nothing


# A version names the unwrapping and the filters: any change to either needs a new one.
LAYOUTS = {
    "gabor-1": Layout(columns=128, max_shift=8, typical_bits=3000, min_bits=256),
    "ordinal-1": Layout(columns=128, max_shift=8, typical_bits=0, min_bits=256),
    "open-iris-v0.1": Layout(columns=256, max_shift=15, typical_bits=0, min_bits=256),
}


@dataclass(frozen=True, slots=True, eq=False)
class Template:
    version: str
    code: np.ndarray  # a WORD for each column, so that a rotation of the eye is a shift by whole words
    mask: np.ndarray  # the same shape; a set bit is usable

    @classmethod
    def from_bits(cls, version: str, code: np.ndarray, mask: np.ndarray) -> Self:
        """`code` and `mask` are (columns, 64) booleans; index k becomes the bit of value 2**k."""
        words = (np.packbits(bits, axis=None, bitorder="little").view(WORD) for bits in (code, mask))
        return cls(version, *words)

    @classmethod
    def from_bytes(cls, version: str, code: bytes, mask: bytes) -> Self:
        if not isinstance(version, str) or version not in LAYOUTS:
            raise InputError(f"unknown template version {version!r:.40}; this release has {', '.join(LAYOUTS)}")
        size = LAYOUTS[version].columns * WORD.itemsize
        if len(code) != size or len(mask) != size:
            raise InputError(
                f"a {version} template has {size} bytes of code and of mask, not {len(code)} and {len(mask)}"
            )
        return cls(version, np.frombuffer(code, WORD), np.frombuffer(mask, WORD))

    def bits(self) -> tuple[np.ndarray, np.ndarray]:
        """The code and the mask as `from_bits` takes them."""
        code, mask = (np.unpackbits(words.view(np.uint8), bitorder="little") for words in (self.code, self.mask))
        return code.reshape(-1, 64).view(bool), mask.reshape(-1, 64).view(bool)
