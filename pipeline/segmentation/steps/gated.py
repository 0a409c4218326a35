"""What the methods that start from the gate are given, as in He's comparison: a centre, and no reflections."""

from dataclasses import replace

import cv2
import numpy as np

from ...gate.reflections import remove_reflections
from ...gate.verdict import Detection
from .window import IRIS_RADIUS, REACH, Window, iris_window

MIDDLE = round(REACH * IRIS_RADIUS)
GATE_MISS = round(0.3 * IRIS_RADIUS)  # pixels from the gate's centre to the pupil's, at the most
PUPIL_CENTRES = (MIDDLE - GATE_MISS, MIDDLE - GATE_MISS, MIDDLE + GATE_MISS, MIDDLE + GATE_MISS)
PUPIL_RADII = (0.12 * IRIS_RADIUS, 0.8 * IRIS_RADIUS)

# Filling leaves a glint's halo, and misses a glint that is dimmer than the skin. An opening takes both, and
# does not move the edge of a dark disc.
HALO = np.ones((9, 9), np.uint8)


def gated_window(grey: np.ndarray, detection: Detection) -> Window:
    window = iris_window(grey, detection.x, detection.y, detection.radius)
    return replace(window, pixels=cv2.morphologyEx(remove_reflections(window.pixels), cv2.MORPH_OPEN, HALO))
