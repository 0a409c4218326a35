"""From the network's maps to boundaries and lids in the frame."""

import numpy as np

from ...eye import CONTOUR_POINTS, Boundary, Eyelids
from ..steps.boundary import UNIT_CIRCLE, ellipse, from_contour
from .edges import clear_at, steepest_rises, trace_disc, trace_lids
from .ellipses import fit_robustly
from .network import Map, Prediction

TOLERANCE = 0.08  # radii off the ellipse at which a point is an outlier
ROUNDNESS = 0.002
EDGE_REACH = 1.3  # map pixels each way in which the picture's own edge is looked for
EDGE_SHIFT = 0.2  # map pixels outside the steepest rise at which the published masks put the pupil's edge
LID_POINTS = np.linspace(-1, 1, 17)
FEWEST_LID_POINTS = 5
_APART = (np.arange(CONTOUR_POINTS)[:, None] - np.arange(CONTOUR_POINTS) + CONTOUR_POINTS // 2) % CONTOUR_POINTS
_NEIGHBOURS = np.exp(-0.5 * ((_APART - CONTOUR_POINTS // 2) / 2.5) ** 2)


def disc_boundary(prediction: Prediction, disc: Map) -> Boundary | None:
    points, weights = trace_disc(prediction.maps[disc], prediction.maps[Map.OPENING], UNIT_CIRCLE)
    shape = fit_robustly(points * prediction.scale + prediction.origin, weights, TOLERANCE, ROUNDNESS)
    return ellipse(*shape) if shape[3] > 0 else None


def sharpen(grey: np.ndarray, prediction: Prediction, boundary: Boundary) -> Boundary:
    """Move the contour onto the edge in the full-resolution picture. Where that is hidden, it stays."""
    normals = boundary.contour - (boundary.x, boundary.y)
    normals /= np.hypot(*normals.T)[:, None]
    offsets, rises = steepest_rises(grey, boundary.contour, normals, EDGE_REACH * prediction.scale)
    in_maps = (boundary.contour - prediction.origin) / prediction.scale
    rises *= clear_at(prediction.maps[Map.OPENING], prediction.maps[Map.OCCLUDED], in_maps)
    typical = np.sort(rises)[CONTOUR_POINTS * 3 // 4] + 1
    weights = np.minimum(rises / typical, 1) * (rises < 2 * typical)  # a far steeper rise is a glint
    smoothed = _NEIGHBOURS @ ((offsets + EDGE_SHIFT * prediction.scale) * weights) / (_NEIGHBOURS @ weights + 0.5)
    return from_contour(boundary.contour + normals * smoothed[:, None])


def eyelids(prediction: Prediction, iris: Boundary) -> Eyelids:
    crossings = trace_lids(prediction.maps[Map.IRIS], prediction.maps[Map.OPENING])
    return Eyelids(*(_parabola(points * prediction.scale + prediction.origin, iris) for points in crossings))


def _parabola(points: np.ndarray, iris: Boundary) -> np.ndarray | None:
    if len(points) < FEWEST_LID_POINTS:
        return None
    powers = np.vander((points[:, 0] - iris.x) / iris.radius, 3)
    # A short stretch of lid says little about its curve, so curvature is held back.
    shape = np.linalg.solve(powers.T @ powers + np.diag([0.02, 0, 0]), powers.T @ points[:, 1])
    return np.column_stack([iris.x + LID_POINTS * iris.radius, np.vander(LID_POINTS, 3) @ shape])
