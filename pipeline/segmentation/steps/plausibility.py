"""Whether two boundaries and their lids make an open eye. Any search returns its best, even where there is none."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np

from ...eye import Boundary, Eyelids
from ...gate.verdict import SURE, Detection
from ...result import Reason
from .evidence import Evidence, gather_evidence, share

WEIGHTS_FILE = Path(__file__).with_name("plausibility.json")
LEAST_CONFIDENCE = 0.4
WEAK_DETECTION = 5.0  # log-odds lost for each unit by which the gate's score falls short of SURE
LEAST_RADIUS = 18  # pixels: in fewer, any speck looks like an eye
LEAST_PUPIL_SEEN = 0.3  # share of its outline that is between the lids


def judge(
    grey: np.ndarray, pupil: Boundary, iris: Boundary, eyelids: Eyelids, detection: Detection | None
) -> float | Reason:
    """The confidence, by logistic regression on the evidence, or why this is no open eye."""
    evidence = gather_evidence(grey, pupil, iris) if well_formed(pupil, iris) else None
    if evidence is None:
        return Reason.NO_IRIS
    weights, bias = _model()
    doubt = 0.0 if detection is None else WEAK_DETECTION * max(SURE - detection.score, 0)
    confidence = 0.5 + 0.5 * math.tanh((weights @ evidence + bias - doubt) / 2)
    if confidence < LEAST_CONFIDENCE:
        return Reason.NO_IRIS
    return confidence if _share_seen(pupil, eyelids) >= LEAST_PUPIL_SEEN else Reason.EYE_CLOSED


def well_formed(pupil: Boundary, iris: Boundary) -> bool:
    """A pupil of a possible size and shape, near the middle of an iris."""
    return (
        iris.radius >= LEAST_RADIUS
        and 0.12 * iris.radius < pupil.radius < 0.82 * iris.radius
        and math.hypot(pupil.x - iris.x, pupil.y - iris.y) < min(0.35 * iris.radius, iris.radius - pupil.radius)
        and all(boundary.semi_minor > 0.5 * boundary.semi_major for boundary in (pupil, iris))
    )


def _share_seen(pupil: Boundary, eyelids: Eyelids) -> float:
    x, y = pupil.contour.T
    top = -np.inf if eyelids.upper is None else np.interp(x, *eyelids.upper.T)
    bottom = np.inf if eyelids.lower is None else np.interp(x, *eyelids.lower.T)
    return share((top < y) & (y < bottom))


@cache
def _model() -> tuple[np.ndarray, float]:
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return np.array([stored[name] for name in Evidence._fields]), stored["bias"]
