"""From the network's maps to boundaries and lids in the frame."""

import numpy as np

from ...eye import Boundary, Eyelids
from ..steps.boundary import UNIT_CIRCLE, ellipse, from_contour
from .edges import onto_edge, trace_disc, trace_lids
from .fits import fit_parabola, fit_robustly
from .network import Map, Prediction

TOLERANCE = 0.08  # radii off the ellipse at which a point is an outlier
ROUNDNESS = 0.002
LID_POINTS = 17
FEWEST_LID_POINTS = 5


def disc_boundary(prediction: Prediction, disc: Map) -> Boundary | None:
    maps, _, scale, (left, top) = prediction
    points, weights = trace_disc(maps[disc], maps[Map.OPENING], UNIT_CIRCLE)
    x, y, major, minor, angle = fit_robustly(points, weights, TOLERANCE, ROUNDNESS)
    return ellipse(left + x * scale, top + y * scale, major * scale, minor * scale, angle) if minor > 0 else None


def sharpen(grey: np.ndarray, prediction: Prediction, boundary: Boundary) -> Boundary:
    """Move the contour onto the edge in the full-resolution picture. Where that is hidden, it stays."""
    maps, _, scale, origin = prediction
    centre = boundary.x, boundary.y
    return from_contour(onto_edge(grey, boundary.contour, centre, maps[Map.OPENING], maps[Map.OCCLUDED], origin, scale))


def eyelids(prediction: Prediction, iris: Boundary) -> Eyelids:
    maps, _, scale, origin = prediction
    return Eyelids(
        *(
            fit_parabola(points, iris.x, iris.radius, LID_POINTS) if len(points) >= FEWEST_LID_POINTS else None
            for points in trace_lids(maps[Map.IRIS], maps[Map.OPENING], origin, scale)
        )
    )
