"""Real AdaBoost with look-up tables as weak learners, grown as a boosting chain.

Each stage starts from the scores that the earlier ones left, and sees only the negatives that got through them.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

BINS = 16
SMOOTHING = 5e-4  # weight added to each bin, so that an empty one gives a finite vote
SHRINKAGE = 0.7


class Learner(NamedTuple):
    """Votes `table[bin]`, where bin is `(value - low) * gain`, rounded down and kept within the table."""

    feature: int
    low: float
    gain: float
    table: np.ndarray


def to_bins(values: np.ndarray, low: np.ndarray | float, gain: np.ndarray | float) -> np.ndarray:
    return np.clip((values - low) * gain, 0, BINS - 1).astype(np.uint8)


def boost(values: np.ndarray, positive: np.ndarray, scores: np.ndarray, rounds: int) -> list[Learner]:
    """Pick `rounds` learners from `values` (features, samples), continuing from the samples' `scores` so far."""
    low, high = np.percentile(values[:, :: max(values.shape[1] // 2000, 1)], [1, 99], axis=1).astype(np.float32)
    gain = BINS / np.maximum(high - low, 1e-6)
    bins = to_bins(values, low[:, None], gain[:, None])
    cells = bins + (positive * BINS).astype(np.uint8)
    scores, learners = scores.astype(float), []
    for _ in range(rounds):
        # Logistic weights, so that a few mislabelled samples cannot take over; each class gets half.
        weights = 1 / (1 + np.exp(np.clip(np.where(positive, scores, -scores), -30, 30)))
        weights /= 2 * np.where(positive, weights[positive].sum(), weights[~positive].sum())
        against, towards = _histograms(cells, weights).reshape(-1, 2, BINS).transpose(1, 0, 2)
        best = int(np.sqrt(against * towards).sum(1).argmin())
        table = SHRINKAGE / 2 * np.log((towards[best] + SMOOTHING) / (against[best] + SMOOTHING))
        scores += table[bins[best]]
        learners.append(Learner(best, float(low[best]), float(gain[best]), table.astype(np.float32)))
    return learners


def votes(learner: Learner, values: np.ndarray) -> np.ndarray:
    """What the learner adds to each sample's score; `values` is the matrix that `boost` got, or one like it."""
    return learner.table[to_bins(values[learner.feature], learner.low, learner.gain)]


@njit(cache=True, nogil=True)
def _histograms(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(cells), 2 * BINS))
    for feature in range(len(cells)):
        for sample in range(len(weights)):
            sums[feature, cells[feature, sample]] += weights[sample]
    return sums
