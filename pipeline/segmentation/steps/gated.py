"""What the methods that start from the gate are given, as in He's comparison: a centre, and no reflections."""

from dataclasses import replace

import numpy as np

from ...gate.reflections import remove_reflections
from ...gate.verdict import Detection
from .window import IRIS_RADIUS, REACH, Window, iris_window

MIDDLE = round(REACH * IRIS_RADIUS)
GATE_MISS = round(0.3 * IRIS_RADIUS)  # pixels from the gate's centre to the pupil's, at the most
PUPIL_CENTRES = (MIDDLE - GATE_MISS, MIDDLE - GATE_MISS, MIDDLE + GATE_MISS, MIDDLE + GATE_MISS)
PUPIL_RADII = (0.12 * IRIS_RADIUS, 0.8 * IRIS_RADIUS)


def gated_window(grey: np.ndarray, detection: Detection) -> Window:
    window = iris_window(grey, detection.x, detection.y, detection.radius)
    return replace(window, pixels=remove_reflections(window.pixels))
