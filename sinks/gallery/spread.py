"""How widely the agreement of two templates would scatter if they were of different eyes.

A soft lens or a small iris makes neighbouring bits agree, so that fewer are independent and strangers come nearer.
The variance of a correlation between independent signals is the sum of the products of their autocorrelations
(Bartlett's formula). Each template carries its own, so a threshold built on it follows the camera.
"""

import math

import numpy as np
from numba import njit

from ...pipeline.templates.compare import popcount
from ...pipeline.templates.template import Template

# Lags that are summed. Beyond them there is little but noise, which two templates of one eye would share.
TURN_LAGS = 0.1  # of a whole turn
BIT_LAGS = 4  # places within a word, where neighbouring rings lie


def predicted_spread(a: Template, b: Template) -> float:
    """Of the evidence for a match, up to a factor that all pairs of a version share. Independent bits give 0.5."""
    lags = int(TURN_LAGS * len(a.code))
    first, second = (_autocorrelation(np.tile(one.code, 2), np.tile(one.mask, 2), lags) for one in (a, b))
    products = (first * second).sum(axis=1)
    inflation = max(2 * products.sum() - products[0], 1.0)  # a negative lag mirrors a positive one
    return 0.5 * math.sqrt(inflation)


@njit(cache=True, nogil=True)
def _autocorrelation(code: np.ndarray, mask: np.ndarray, lags: int) -> np.ndarray:
    """By column lag and bit lag, with usable bits as 1 or -1 and masked bits as 0. The words are given twice over."""
    columns = len(code) // 2
    sums = np.zeros((lags + 1, 2 * BIT_LAGS + 1))
    for lag in range(lags + 1):
        later_code, later_mask = code[lag:], mask[lag:]
        for bit_lag in range(-BIT_LAGS, BIT_LAGS + 1):
            here, there = np.uint64(max(bit_lag, 0)), np.uint64(max(-bit_lag, 0))
            total = 0
            for column in range(columns):
                usable = (mask[column] >> here) & (later_mask[column] >> there)
                differing = ((code[column] >> here) ^ (later_code[column] >> there)) & usable
                total += popcount(usable) - 2 * popcount(differing)  # pyright: ignore[reportCallIssue]
            sums[lag, bit_lag + BIT_LAGS] = total
    return sums / max(sums[0, BIT_LAGS], 1.0)
