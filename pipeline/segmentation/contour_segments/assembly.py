"""The pupil's contour, assembled from segments (Li 2012, algorithm 1)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...eye import Boundary
from ..steps.boundary import circle, fit_ellipse
from ..steps.window import SEARCH_PUPIL_RADII
from .detectors import load_detectors
from .ellipse_rays import onto_ellipse

LEAST_GENUINE = 0.6  # Tp
CURVATURES = (1 / (1.5 * SEARCH_PUPIL_RADII[1]), 1 / SEARCH_PUPIL_RADII[0])  # Tkl and Tku, per pixel
NEIGHBOURHOOD = 1.0  # pupil radii from an endpoint: wide enough to cross a glint or a bunch of lashes
WEIGHTS = (1.0, 1.0, 1.0)  # of the detector, angle and distance costs
DISTANCE_UNIT = 0.1  # pupil radii
MOST_COST = 2.5  # a perfect segment costs 1.5 to 2. The paper has no limit, and so takes in any lash at the end
GENUINE_CREDIT = 0.2  # more for a wholly genuine one, which may correct a fit to the first short arc
ELLIPSE_ARC = 3.6  # radians of contour that it takes to fix an ellipse; a shorter arc gets a circle


class Segment(NamedTuple):
    points: np.ndarray
    genuine: int  # how many of them the pupil's detectors accept

    @property
    def share(self) -> float:
        return self.genuine / len(self.points)


def validate(integrals: np.ndarray, runs: list[np.ndarray]) -> list[Segment]:
    if not runs:
        return []
    genuine = pupil_points(integrals, np.concatenate(runs))
    counts = np.add.reduceat(genuine.astype(int), np.cumsum([0, *map(len, runs[:-1])]))
    return [Segment(*pair) for pair in zip(runs, counts.tolist(), strict=True)]


def pupil_points(integrals: np.ndarray, points: np.ndarray) -> np.ndarray:
    left, right = (load_detectors()[name].scores(integrals, points) for name in ("left_pupil", "right_pupil"))
    return left + right > 0


def beginning_segment(segments: list[Segment]) -> int | None:
    """The longest segment that is mostly genuine and bends as a pupil does."""
    for index, segment in enumerate(segments):
        if segment.share > LEAST_GENUINE and CURVATURES[0] < 1 / _fit_circle(segment.points).radius < CURVATURES[1]:
            return index
    return None


def assemble(segments: list[Segment], beginning: int) -> Boundary:
    """Grow the contour from one end of the beginning segment until nothing fits, then from the other."""
    contour = segments[beginning].points
    tips = np.array([(segment.points[0], segment.points[-1]) for segment in segments])
    unused = np.arange(len(segments)) != beginning
    ellipse = _fit(contour)
    for _ in ("one end", "the other"):
        contour = contour[::-1]
        while len(adjacent := np.flatnonzero(unused & _ahead(tips, contour, ellipse).any(axis=1))):
            least_cost, best = min((cost(segments[index], ellipse), index) for index in adjacent)
            if least_cost > MOST_COST + GENUINE_CREDIT * segments[best].share:
                break
            points, unused[best] = segments[best].points, False
            nearer_tip = np.linalg.norm(tips[best] - contour[-1], axis=1).argmin()
            contour = np.concatenate([contour, points[::-1] if nearer_tip else points])
            ellipse = _fit(contour)
    return ellipse


def cost(segment: Segment, ellipse: Boundary) -> float:
    """Equations 1 to 4."""
    points, on_ellipse = segment.points, onto_ellipse(segment.points, ellipse)
    chord, ellipse_chord = (complex(*(curve[-1] - curve[0])) for curve in (points, on_ellipse))
    angle = abs(np.angle(chord * ellipse_chord.conjugate()))
    distances = np.linalg.norm(points - on_ellipse, axis=1) / (DISTANCE_UNIT * ellipse.radius)
    detector, turn, mean, deviation = expit(
        [-segment.genuine / ellipse.radius, angle, distances.mean(), distances.std()]
    )
    return float(np.dot(WEIGHTS, (detector, turn, mean + deviation)))


def _ahead(tips: np.ndarray, contour: np.ndarray, ellipse: Boundary) -> np.ndarray:
    """Which tips are in the half disc beyond the contour's last point."""
    offsets, heading = tips - contour[-1], contour[-1] - contour[-6]
    return (offsets @ heading >= 0) & (np.linalg.norm(offsets, axis=2) < NEIGHBOURHOOD * ellipse.radius)


def _fit(points: np.ndarray) -> Boundary:
    rounded = _fit_circle(points)
    angles = np.sort(np.arctan2(points[:, 1] - rounded.y, points[:, 0] - rounded.x))
    widest_gap = np.diff(angles, append=angles[0] + math.tau).max()
    return fit_ellipse(points) if math.tau - widest_gap > ELLIPSE_ARC else rounded


def _fit_circle(points: np.ndarray) -> Boundary:
    """A straight run has no circle; it gets one that is too large for any pupil."""
    mean = points.mean(axis=0)
    offsets = points - mean
    squares = (offsets**2).sum(axis=1)
    centre, _, rank, _ = np.linalg.lstsq(2 * offsets, squares - squares.mean())
    x, y = mean + centre
    return circle(x, y, math.sqrt(squares.mean() + centre @ centre) if rank == 2 else 1 / CURVATURES[0])
