"""A first pass over every fourth column, which rules out nearly all of a large gallery.

Neighbouring columns are much alike, so a quarter of them gives the distance to within a small error. A template
passes unless it misses the threshold by several times that error, at every rotation.
"""

from functools import lru_cache

import numpy as np
from numba import njit

from ...pipeline.templates.compare import popcount
from ...pipeline.templates.template import LAYOUTS, Template

STRIDE = 4
# Standard errors of the share of differing bits, as if the bits were independent, that a template is forgiven.
ALLOWANCE = 5.0
TILE = 64  # templates
UNROLLED = 8  # columns whose counts stay in registers
FAR_OFF = 1 << 30


def shortfalls(probe: Template, codes: np.ndarray, masks: np.ndarray, evidence: float) -> np.ndarray:
    """By how many differing bits each template fails: zero or less passes.

    `codes` and `masks` are (tiles, columns / STRIDE, TILE). A tile holds the same column of its templates side by
    side, so that each lane of a vector instruction serves one template and no lanes need summing.
    """
    layout = LAYOUTS[probe.version]
    shifts = np.arange(-layout.max_shift, layout.max_shift + 1)
    origins = (np.arange(0, layout.columns, STRIDE) - shifts[:, None]) % layout.columns
    return _shortfalls(probe.code[origins], probe.mask[origins], codes, masks, _most_differing(probe.version, evidence))


def warm_up() -> None:
    """Load or compile the kernel, so that no request waits for it."""
    words, tiles = np.zeros((0, 0), np.uint64), np.zeros((0, 0, TILE), np.uint64)
    _shortfalls(words, words, tiles, tiles, np.zeros(0, np.int64))


@lru_cache(maxsize=8)
def _most_differing(version: str, evidence: float) -> np.ndarray:
    """For each number of bits compared, the most that may differ."""
    layout = LAYOUTS[version]
    compared = np.arange(layout.columns // STRIDE * 64 + 1)
    # The full comparison has STRIDE times as many bits, and so the root of STRIDE times the evidence.
    needed = evidence / np.sqrt(STRIDE) - ALLOWANCE * np.sqrt(1 - 1 / STRIDE) / 2
    most = np.ceil(compared / 2 - needed * np.sqrt(compared)).astype(np.int64)
    # A rotation that shares too few bits for the full comparison cannot match, and must not look near.
    most[compared < layout.min_bits / STRIDE / 2] = -len(compared)
    return most


@njit(cache=True, nogil=True)
def _shortfalls(
    turned_code: np.ndarray, turned_mask: np.ndarray, codes: np.ndarray, masks: np.ndarray, most_differing: np.ndarray
) -> np.ndarray:
    tiles, columns, lanes = codes.shape
    least = np.full((tiles, lanes), FAR_OFF, np.int32)
    counts = np.empty(lanes, np.int64)  # bits compared in the low half, bits differing in the high half
    for tile in range(tiles):
        for turn in range(len(turned_code)):
            counts[:] = 0
            for first in range(0, columns, UNROLLED):
                group = slice(first, first + UNROLLED)
                code, mask = turned_code[turn, group], turned_mask[turn, group]
                tile_codes, tile_masks = codes[tile, group], masks[tile, group]
                for lane in range(lanes):
                    compared = differing = 0
                    for column in range(UNROLLED):
                        usable = mask[column] & tile_masks[column, lane]
                        compared += popcount(usable)  # pyright: ignore[reportCallIssue]
                        differing += popcount((code[column] ^ tile_codes[column, lane]) & usable)  # pyright: ignore[reportCallIssue]
                    counts[lane] += compared + (differing << 32)
            for lane in range(lanes):
                shortfall = (counts[lane] >> 32) - most_differing[np.uint32(counts[lane])]
                least[tile, lane] = min(least[tile, lane], shortfall)
    return least.ravel()
