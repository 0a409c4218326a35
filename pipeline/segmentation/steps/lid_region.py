"""The picture in which lids are sought, and the way from a curve in it back to the frame."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ...eye import Boundary, Eyelids
from .window import IRIS_RADIUS, Window, iris_window

REACH = 1.15  # iris radii
HALF = round(REACH * IRIS_RADIUS)
COLUMNS = np.arange(-HALF, HALF + 1) / IRIS_RADIUS  # in iris radii from its centre
LID_COLUMNS = np.linspace(-REACH, REACH, 17)
BOUNDARY_WIDTH = 7  # pixels that the pupil's or the limbus's own edge takes up after smoothing
SUBPIXEL_BITS = 4


@dataclass(frozen=True, slots=True, eq=False)
class LidRegion:
    window: Window
    iris: np.ndarray  # the limbus's contour in the window
    clear: np.ndarray  # 1 where an edge is neither the pupil's nor the limbus's, else 0
    pupil_row: int

    @classmethod
    def around(cls, grey: np.ndarray, pupil: Boundary, iris: Boundary) -> Self:
        window = iris_window(grey, iris.x, iris.y, iris.radius, REACH)
        inner, outer = window.from_frame(pupil.contour), window.from_frame(iris.contour)
        outlines = [(contour[::2] * 2**SUBPIXEL_BITS).astype(np.int32) for contour in (inner, outer)]
        clear = np.ones_like(window.pixels)
        cv2.polylines(clear, outlines, True, 0, BOUNDARY_WIDTH, shift=SUBPIXEL_BITS)
        cv2.fillConvexPoly(clear, outlines[0], 0, shift=SUBPIXEL_BITS)
        return cls(window, outer, clear, min(max(round(inner[:, 1].mean()), HALF // 2), HALF + HALF // 2))

    def eyelids(self, upper: np.ndarray | None, lower: np.ndarray | None) -> Eyelids:
        """Each lid comes as a polynomial that gives its row at COLUMNS. One that misses the iris is dropped."""
        return Eyelids(self._lid(upper, outwards=-1), self._lid(lower, outwards=1))

    def _lid(self, polynomial: np.ndarray | None, outwards: int) -> np.ndarray | None:
        if polynomial is None:
            return None
        columns, rows = self.iris.T
        if (outwards * (rows - np.polyval(polynomial, (columns - HALF) / IRIS_RADIUS))).max() <= 0:
            return None
        return self.window.to_frame(
            np.column_stack([HALF + LID_COLUMNS * IRIS_RADIUS, np.polyval(polynomial, LID_COLUMNS)])
        )
