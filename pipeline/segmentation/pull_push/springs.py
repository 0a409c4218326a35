"""Pulling and pushing: a centre moved by the springs that join it to the edge points (He 2009, section 2.2.1)."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..steps.gated import GATE_MISS
from ..steps.limbus import rough_limbus
from ..steps.polar import Circle, directions, side_directions
from ..steps.window import IRIS_RADIUS
from .edges import Edges, limbus_edges, pupil_edges

SPRINGS = 32
PUPIL_RAYS = directions(np.linspace(-45, 225, SPRINGS))  # all but the top quarter, which the upper lid covers
LIMBUS_RAYS = side_directions(SPRINGS)
MOMENTUM = 0.25  # the forgetting factor of equation 11
AT_REST = 0.3  # pixels of the window that the centre and radius still move in a round
# An edge point that comes and goes rocks the centre for ever, so after a while a small swing counts as rest.
PATIENCE, SWING = 7, 1.2
MAX_ROUNDS = 20
LEAST_SPRINGS = 10
SMALLEST_PUPIL = (9, 9)  # pixels
# Grey levels by which a place must be darker to be worth moving the start there.
DISTANCE_COST = 0.7 * np.hypot(*np.mgrid[-GATE_MISS : GATE_MISS + 1, -GATE_MISS : GATE_MISS + 1])

FindEdges = Callable[[np.ndarray, Circle, np.ndarray], Edges]


class Equilibrium(NamedTuple):
    circle: Circle
    rounds: int


def find_circles(pixels: np.ndarray) -> tuple[Circle, Circle] | None:
    """The pupil and the limbus in a window about a detection, or None if either does not converge."""
    pupil = pull_and_push(pixels, dark_start(pixels), PUPIL_RAYS, pupil_edges)
    if pupil is None:
        return None
    limbus = pull_and_push(pixels, rough_limbus(pixels, pupil.circle, IRIS_RADIUS), LIMBUS_RAYS, limbus_edges)
    return limbus and (pupil.circle, limbus.circle)


def dark_start(pixels: np.ndarray) -> Circle:
    """A dark place near the window's middle: the springs must start inside the pupil, and the gate may miss it."""
    corner = len(pixels) // 2 - GATE_MISS
    near = cv2.blur(pixels, SMALLEST_PUPIL)[corner:-corner, corner:-corner]
    row, column = np.unravel_index((near + DISTANCE_COST).argmin(), near.shape)
    return Circle(float(corner + column), float(corner + row), 0.0)


def pull_and_push(pixels: np.ndarray, start: Circle, rays: np.ndarray, find_edges: FindEdges) -> Equilibrium | None:
    """Where the springs come to rest, or None if they never do."""
    circle, force = start, np.zeros(2)
    for rounds in range(1, MAX_ROUNDS + 1):
        radii, valid = find_edges(pixels, circle, rays)
        lengths = radii[valid]
        if len(lengths) < LEAST_SPRINGS:
            return None
        rest_length = float(lengths.sum()) / len(lengths)  # equation 8
        force = (lengths - rest_length) @ rays[valid] / len(lengths) + MOMENTUM * force  # equations 9 to 11
        moved = Circle(circle.x + float(force[0]), circle.y + float(force[1]), rest_length)
        if math.dist(circle, moved) < (AT_REST if rounds < PATIENCE else SWING):
            return Equilibrium(moved, rounds)
        circle = moved
    return None
