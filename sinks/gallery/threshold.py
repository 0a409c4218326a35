"""The distance under which two templates are of one eye, from the false-match rate that is asked for.

At one rotation the distance between different eyes is taken as normal about one half. Its spread is the pair's
predicted one times a `factor`, and never under a `floor`. `python -m tools.calibrate_threshold` measures both.
"""

import json
from functools import cache, lru_cache
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

from ...errors import InputError
from ...pipeline.templates.compare import compare
from ...pipeline.templates.template import LAYOUTS, Template
from .spread import predicted_spread

CALIBRATION = Path(__file__).with_name("calibration.json")
SAME_EYE_RATE = 1e-4  # false matches allowed between two frames of one attempt


class Calibration(NamedTuple):
    factor: float
    floor: float


def threshold(a: Template, b: Template, false_match_rate: float) -> float:
    factor, floor = _calibration(a.version)
    return 0.5 + max(factor * predicted_spread(a, b), floor) * standard_score(a.version, false_match_rate)


def loosest_threshold(version: str, false_match_rate: float) -> float:
    """No pair's threshold is above it, so a search need look no further."""
    return 0.5 + _calibration(version).floor * standard_score(version, false_match_rate)


def same_eye(a: Template, b: Template, false_match_rate: float = SAME_EYE_RATE) -> bool:
    distance = compare(a, b)
    return distance <= loosest_threshold(a.version, false_match_rate) and distance <= threshold(a, b, false_match_rate)


@lru_cache(maxsize=64)
def standard_score(version: str, false_match_rate: float) -> float:
    """How many spreads from one half the best of all rotations falls, with at most this probability. Negative."""
    return NormalDist().inv_cdf(false_match_rate / (2 * LAYOUTS[version].max_shift + 1))


@cache
def _calibration(version: str) -> Calibration:
    versions = json.loads(CALIBRATION.read_text(encoding="utf-8"))
    if version not in versions:
        raise InputError(f"no threshold is calibrated for {version} templates")
    return Calibration(**versions[version])
