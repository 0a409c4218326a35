"""MVBR: a boundary seen from several viewpoints, and fused (section III)."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from ...eye import CONTOUR_POINTS
from ..steps.boundary import UNIT_CIRCLE
from ..steps.polar import CLEAR_OF_LIDS, Circle, directions, lasting, peaks, radial_gradient, sample_rays
from ..steps.window import SEARCH_PUPIL_RADII
from .curves import bridge, follow_curve

RAYS_PER_POINT = 4
RAYS = directions(np.linspace(0, 360, RAYS_PER_POINT * CONTOUR_POINTS, endpoint=False))
CLOSURE = np.ones((3, 3), np.uint8)
GLINT_WIDTH = 16  # pixels
AGREEMENT = 0.1  # T: of the most viewpoints that agree anywhere


class Strip(NamedTuple):
    band: float  # alpha: radii searched on each side of the expected one
    blur: float  # along a ray, in radii
    neighbours: int  # rays that are smoothed together
    spike_window: int  # k1, in rays to each side
    spike_height: float  # k2, in radii


INNER, OUTER = Strip(0.25, 0.03, 1, 4, 0.03), Strip(0.13, 0.03, 15, 14, 0.02)


def rough_pupil(levels: np.ndarray, centre: np.ndarray) -> Circle:
    """The paper fixes its radii for each data set. Here they follow from where most rays brighten."""
    (x, y), (least, most) = centre.tolist(), SEARCH_PUPIL_RADII
    gradient = radial_gradient(
        lasting(sample_rays(levels, x, y, UNIT_CIRCLE, float(least), most - least), GLINT_WIDTH), 1.5
    )
    return Circle(x, y, least + float(gradient.mean(axis=0).argmax()))


def refine(pixels: np.ndarray, viewpoints: np.ndarray, expected: Circle, strip: Strip) -> np.ndarray | None:
    """The boundary's radii from the pivot along RAYS, or None if nothing was seen."""
    points = np.concatenate([view_boundary(pixels, viewpoint, expected, strip) for viewpoint in viewpoints])
    plot = cv2.morphologyEx(plot_about(viewpoints[0], points), cv2.MORPH_CLOSE, CLOSURE)
    radii = follow_curve(cv2.GaussianBlur(plot, (3, 3), 0), AGREEMENT)
    return None if np.isnan(radii).all() else remove_spikes(bridge(radii), strip)


def view_boundary(pixels: np.ndarray, viewpoint: np.ndarray, expected: Circle, strip: Strip) -> np.ndarray:
    """On each ray from the viewpoint, the (x, y) of the steepest brightening in the band about `expected`."""
    offset = viewpoint - expected[:2]
    distance, band = float(np.hypot(*offset)), strip.band * expected.radius + 1
    first = max(expected.radius - band - distance, 0.0)
    radii = first + np.arange(int(2 * (band + distance)) + 3)
    profiles = sample_rays(pixels, viewpoint[0], viewpoint[1], RAYS, first, len(radii))
    gradient = radial_gradient(profiles, max(strip.blur * expected.radius, 0.8), strip.neighbours)
    along = RAYS @ offset
    crossing = np.sqrt(np.maximum(along**2 + expected.radius**2 - distance**2, 0)) - along
    places, heights = peaks(gradient, (np.abs(radii - crossing[:, None]) < band).view(np.uint8))
    return (viewpoint + RAYS * (first + places[:, None]))[heights > 0]


def plot_about(pivot: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The mask D: how many points fall on each of RAYS from the pivot, at each radius."""
    polar = (points - pivot) @ (1, 1j)
    rows = np.rint(np.angle(polar) / (2 * np.pi) * len(RAYS)).astype(int)
    columns = np.rint(np.abs(polar)).astype(int)
    plot = np.zeros((len(RAYS), columns.max(initial=0) + 3), np.float32)
    np.add.at(plot, (rows, columns), 1)
    return plot


def remove_spikes(radii: np.ndarray, strip: Strip) -> np.ndarray:
    departure = np.abs(radii - uniform_filter1d(radii, 2 * strip.spike_window + 1, mode="wrap"))
    limit = max(strip.spike_height * radii.mean(), departure.min(), 1.0)
    return bridge(np.where(departure <= limit, radii, np.nan))


def under_lids(radii: np.ndarray) -> np.ndarray:
    """Above and below, the outer boundary follows the lids. The limbus goes on under them."""
    return bridge(np.where(CLEAR_OF_LIDS.repeat(RAYS_PER_POINT), radii, np.nan))


def contour(pivot: np.ndarray, radii: np.ndarray) -> np.ndarray:
    return (pivot + RAYS * uniform_filter1d(radii, 2 * RAYS_PER_POINT + 1, mode="wrap")[:, None])[::RAYS_PER_POINT]
