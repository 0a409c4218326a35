"""The distance under which two templates are of one eye, from the false-match rate that is asked for.

The evidence for a match is (0.5 - the share of bits that differ) times the root of the bits compared. For different
eyes at one rotation it is taken as normal about 0. Its spread is the pair's predicted one times a `factor`, and never
under a `floor`. `python -m tools.training.threshold` measures both.
"""

import json
import math
from functools import cache, lru_cache
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...pipeline.templates.compare import align, compare
from ...pipeline.templates.template import LAYOUTS, Template
from .spread import predicted_spread

CALIBRATION = Path(__file__).with_name("calibration.json")
SAME_EYE_RATE = 1e-4  # false matches allowed between two frames of one attempt


class Calibration(NamedTuple):
    factor: float
    floor: float


def threshold(a: Template, b: Template, false_match_rate: float) -> float:
    factor, floor = _calibration(a.version)
    evidence = max(factor * predicted_spread(a, b), floor) * standard_score(a.version, false_match_rate)
    return distance_at(evidence, aligned_counts(a, b)[0], a.version)


def least_evidence(version: str, false_match_rate: float) -> float:
    """No pair matches on less, so a search need look no further."""
    return _calibration(version).floor * standard_score(version, false_match_rate)


def same_eye(a: Template, b: Template, false_match_rate: float = SAME_EYE_RATE) -> bool:
    return compare(a, b) <= threshold(a, b, false_match_rate)


def aligned_counts(a: Template, b: Template) -> tuple[int, int]:
    """The bits compared, and those that differ, at the best rotation."""
    turned = np.arange(len(a.code)) - align(a, b)[1]
    usable = a.mask.take(turned, mode="wrap") & b.mask
    differing = (a.code.take(turned, mode="wrap") ^ b.code) & usable
    return int(np.bitwise_count(usable).sum()), int(np.bitwise_count(differing).sum())


def distance_at(evidence: float, compared: int, version: str) -> float:
    """It grows with `compared`. It is negative, and so out of reach, where too few bits could give such evidence."""
    share, typical_bits = 0.5 - evidence / math.sqrt(max(compared, 1)), LAYOUTS[version].typical_bits
    return 0.5 * (2 * share) ** math.sqrt(compared / typical_bits) if typical_bits and share > 0 else share


@lru_cache(maxsize=64)
def standard_score(version: str, false_match_rate: float) -> float:
    """The number of spreads that the best of all rotations exceeds with at most this probability."""
    return -NormalDist().inv_cdf(false_match_rate / (2 * LAYOUTS[version].max_shift + 1))


@cache
def _calibration(version: str) -> Calibration:
    versions = json.loads(CALIBRATION.read_text(encoding="utf-8"))
    if version not in versions:
        raise InputError(f"no threshold is calibrated for {version} templates")
    return Calibration(**versions[version])
