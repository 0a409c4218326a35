"""`demo`: ten seconds of the rendered eye, which moves, dilates, blinks and goes out of focus."""

from collections.abc import Generator
from math import sin

import numpy as np

from ..frame import Frame
from ..source import Source
from .rendered_eye import Pose, RenderedEye, render_still

RATE = 30
LENGTH = 300
BLINKS = (75, 240)  # the first frame of each
BLINK = (0.75, 0.4, 0.0, 0.0, 0.0, 0.0, 0.4, 0.75)  # openness, frame by frame
# (frame, value) pairs, joined by straight lines. The ends meet, so that a loop has no jump.
GAZE_X = ((0, 0), (95, 0), (99, 42), (122, 42), (127, -38), (150, -38), (154, 0))
GAZE_Y = ((0, 0), (95, 0), (99, 6), (122, 6), (127, -4), (150, -4), (154, 0))
DILATION = ((0, 0.38), (60, 0.36), (100, 0.28), (165, 0.56), (215, 0.5), (270, 0.34), (300, 0.38))
BLUR = ((0, 0), (180, 0), (192, 5), (208, 5), (220, 0))


def demo_pose(number: int) -> Pose:
    def along(points: tuple[tuple[float, float], ...]) -> float:
        return float(np.interp(number, *np.array(points).T))

    turn = 2 * np.pi * number / LENGTH
    blinking = [BLINK[number - first] for first in BLINKS if 0 <= number - first < len(BLINK)]
    return Pose(
        x=22 * sin(turn) + 4 * sin(5 * turn),
        y=12 * sin(2 * turn) + 2 * sin(7 * turn),
        gaze_x=along(GAZE_X),
        gaze_y=along(GAZE_Y),
        dilation=along(DILATION),
        roll=3 * sin(turn),
        openness=min(blinking, default=1.0),
        blur=along(BLUR),
        seed=number,
    )


def demo_eye(number: int, person: int = 0) -> RenderedEye:
    """One frame of the demo, with its ground truth."""
    return render_still(person, **demo_pose(number)._asdict())


def open_demo(name: str, person: int) -> Source:
    def frames() -> Generator[Frame]:
        for number in range(LENGTH):
            pixels = demo_eye(number, person).pixels
            yield Frame(pixels, source=name, number=number, time=number / RATE, time_source="nominal", reset=not number)

    return Source(name, frames(), length=LENGTH)
