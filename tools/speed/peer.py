"""`pupil-detectors`, set up the same for every comparison."""

from typing import Any


def pupil_detector() -> Any:
    from pupil_detectors import Detector2D

    return Detector2D({"pupil_size_min": 30, "pupil_size_max": 200})
