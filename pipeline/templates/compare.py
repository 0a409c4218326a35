"""The masked Hamming distance over rotations (He 2009, equation 16), normalised for the bits compared."""

import math
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from ...errors import InputError
from .template import LAYOUTS, Template

NO_OVERLAP = 1.0  # the distance between templates that share too few usable bits to be compared


def compare(a: Template, b: Template) -> float:
    """The distance between two templates: 0 for equal ones, and about 0.45 for different eyes."""
    if not isinstance(a, Template) or not isinstance(b, Template):
        raise InputError(f"compare takes two templates, not {type(a).__name__} and {type(b).__name__}")
    return align(a, b)[0]


def align(probe: Template, other: Template) -> tuple[float, int]:
    """The distance, and the shift at which `np.roll(probe.code, shift)` lines up with `other`."""
    if probe.version != other.version:
        raise InputError(f"cannot compare template versions {probe.version} and {other.version}; use one encoder")
    scores, shifts = _best_rotations(probe.code, probe.mask, other.code[None], other.mask[None], *_rules(probe))
    return float(scores[0]), int(shifts[0])


def distances(probe: Template, codes: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The distance to each row of `codes` and `masks`, which hold templates of the probe's version."""
    if not codes.shape[1:] == masks.shape[1:] == probe.code.shape:
        raise InputError(f"these templates are not of the probe's version, {probe.version}")
    return _best_rotations(probe.code, probe.mask, codes, masks, *_rules(probe))[0]


def _rules(probe: Template) -> tuple[int, int, int]:
    layout = LAYOUTS[probe.version]
    return layout.max_shift, layout.typical_bits, layout.min_bits


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, words: builder.ctpop(words[0])


_WORDS, _TABLE = (types.Array(types.uint64, dimensions, "C", readonly=True) for dimensions in (1, 2))


# The signature makes read-only and writable arrays share one compiled kernel.
@njit((_WORDS, _WORDS, _TABLE, _TABLE, types.int64, types.int64, types.int64), cache=True, nogil=True)
def _best_rotations(
    code: np.ndarray,
    mask: np.ndarray,
    codes: np.ndarray,
    masks: np.ndarray,
    max_shift: int,
    typical_bits: int,
    min_bits: int,
) -> tuple[np.ndarray, np.ndarray]:
    count, columns = codes.shape
    turns = 2 * max_shift + 1
    turned_code, turned_mask = np.empty((turns, columns), np.uint64), np.empty((turns, columns), np.uint64)
    for turn in range(turns):
        for column in range(columns):
            origin = (column - turn + max_shift) % columns
            turned_code[turn, column], turned_mask[turn, column] = code[origin], mask[origin]

    scores, shifts = np.full(count, NO_OVERLAP), np.zeros(count, np.int8)
    for row in range(count):
        for turn in range(turns):
            compared = differing = 0
            for column in range(columns):
                usable = turned_mask[turn, column] & masks[row, column]
                compared += popcount(usable)  # pyright: ignore[reportCallIssue]
                differing += popcount((turned_code[turn, column] ^ codes[row, column]) & usable)  # pyright: ignore[reportCallIssue]
            if compared < min_bits:
                continue
            score = differing / compared
            if typical_bits:
                # Chance agreement shrinks with the root of the bits compared. Near 0.5 this is Daugman's
                # rescaling; as a power, it also leaves equal codes at 0.
                power = math.sqrt(compared / typical_bits)
                if differing and 0.5 + power * (0.5 - 0.25 / score) > scores[row]:
                    continue  # even this lower bound loses, which spares the slow power
                score = 0.5 * (2 * score) ** power
            if score < scores[row]:
                scores[row], shifts[row] = score, turn - max_shift
    return scores, shifts
