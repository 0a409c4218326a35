"""Error rates from the scores of genuine and impostor pairs. A pair with no score counts as a non-match."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

DECIMALS = 6  # scores are rounded to this, so that a table of counts stands for any number of pairs
LEAST, GREATEST = -1, 1
SCORES = np.arange(LEAST * 10**DECIMALS, GREATEST * 10**DECIMALS + 1) / 10**DECIMALS


@dataclass
class Tally:
    """The scores of one kind of pair."""

    pairs: int = 0  # scored or not
    counts: np.ndarray = field(default_factory=lambda: np.zeros(len(SCORES), np.int64))  # of each of SCORES

    def add(self, scores: np.ndarray) -> None:
        """NaN is a pair with no score."""
        self.pairs += len(scores)
        steps = np.rint((scores[~np.isnan(scores)].clip(LEAST, GREATEST) - LEAST) * 10**DECIMALS)
        np.add.at(self.counts, steps.astype(np.intp), 1)

    @property
    def scored(self) -> int:
        return int(self.counts.sum())

    def moments(self) -> tuple[float, float]:
        """The mean and the variance."""
        mean = np.average(SCORES, weights=self.counts)
        return float(mean), float(np.average((SCORES - mean) ** 2, weights=self.counts))


class Tradeoff(NamedTuple):
    """The corners of the DET curve, from accepting nothing to accepting every scored genuine pair."""

    thresholds: np.ndarray  # a score at or under the threshold is a match
    fmr: np.ndarray
    fnmr: np.ndarray


def trade_off(genuine: Tally, impostor: Tally) -> Tradeoff:
    # Between two genuine scores a higher threshold only adds false matches.
    corners = np.flatnonzero(genuine.counts)
    accepted, falsely_accepted = (np.append(0, tally.counts.cumsum()[corners]) for tally in (genuine, impostor))
    return Tradeoff(np.append(LEAST, SCORES[corners]), falsely_accepted / impostor.pairs, 1 - accepted / genuine.pairs)


def match_errors(genuine: Tally, impostor: Tally) -> dict[str, float]:
    """A figure that these pairs cannot give is left out."""
    figures: dict[str, float] = {"genuine_pairs": genuine.pairs, "impostor_pairs": impostor.pairs}
    if pairs := genuine.pairs + impostor.pairs:
        figures["unscored_pct"] = round(100 * (pairs - genuine.scored - impostor.scored) / pairs, 2)
    if not (genuine.pairs and impostor.pairs):
        return figures
    thresholds, fmr, fnmr = trade_off(genuine, impostor)
    larger = np.maximum(fmr, fnmr)
    figures |= {"eer_pct": round(100 * float(larger.min()), 3), "eer_threshold": float(thresholds[larger.argmin()])}
    for limit in ("1e-3", "1e-4"):
        figures[f"fnmr_pct_at_fmr_{limit}"] = round(100 * float(fnmr[fmr <= float(limit)].min()), 3)
    # He 2009, equation 18, from the least rate that these impostor pairs can show.
    widths = np.diff(np.log(np.append(fmr, 1).clip(1 / impostor.pairs)))
    figures["log_auc"] = round(float(fnmr @ widths), 5)
    if genuine.scored and impostor.scored:
        (mean, variance), (other_mean, other_variance) = genuine.moments(), impostor.moments()
        if spread := ((variance + other_variance) / 2) ** 0.5:
            figures["d_prime"] = round(abs(mean - other_mean) / spread, 2)  # equation 17
    return figures
