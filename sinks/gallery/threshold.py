"""The distance under which two templates are of one eye, from the false-accept rate that is asked for.

At one rotation the distance between different eyes is taken as normal about one half. `calibration.json` has its
spread for each template version; `python -m tools.calibrate_threshold` measures it.
"""

import json
from functools import cache
from pathlib import Path
from statistics import NormalDist

from ...errors import InputError
from ...pipeline.templates.template import LAYOUTS

CALIBRATION = Path(__file__).with_name("calibration.json")
SAME_EYE_RATE = 1e-4  # false matches allowed between two frames of one attempt
OTHER_EYE_RATE = 0.05  # the share of different eyes that are nearer than what proves them different


def threshold(version: str, false_accept_rate: float, comparisons: int) -> float:
    """For an attempt that compares this many pairs of templates. By the union bound, they share the rate."""
    return 0.5 + _spread(version) * standard_score(version, false_accept_rate / max(comparisons, 1))


def same_eye_threshold(version: str) -> float:
    return threshold(version, SAME_EYE_RATE, 1)


def other_eye_threshold(version: str) -> float:
    """Between `same_eye_threshold` and this, two frames are neither joined nor held against each other."""
    return threshold(version, OTHER_EYE_RATE, 1)


def standard_score(version: str, false_match_rate: float) -> float:
    """How many spreads from one half the best of all rotations falls, with this probability. It is negative."""
    return NormalDist().inv_cdf(false_match_rate / (2 * LAYOUTS[version].max_shift + 1))


@cache
def _spread(version: str) -> float:
    calibration = json.loads(CALIBRATION.read_text(encoding="utf-8"))
    if version not in calibration:
        raise InputError(f"no threshold is calibrated for {version} templates")
    return calibration[version]["spread"]
