"""The picture along rays from a point. Angles run from 3 o'clock, clockwise on screen."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from .boundary import UNIT_CIRCLE

CLEAR_OF_LIDS = (UNIT_CIRCLE[:, 1] > -0.55) & (UNIT_CIRCLE[:, 1] < 0.85)  # the contour points at the sides

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Circle(NamedTuple):
    x: float
    y: float
    radius: float

    @property
    def contour(self) -> np.ndarray:
        return UNIT_CIRCLE * self.radius + (self.x, self.y)

    def bent(self, radii: np.ndarray) -> np.ndarray:
        """The contour that lies `radii` from this circle's centre."""
        return UNIT_CIRCLE * radii[:, None] + (self.x, self.y)


def directions(degrees: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def side_directions(count: int, above: float = 25, below: float = 50) -> np.ndarray:
    """Rays to the right and then to the left, where lids seldom cover the limbus; the limits are in degrees."""
    right = np.linspace(-above, below, count // 2)
    return directions(np.concatenate([right, 180 - right[::-1]]))


@njit(cache=True, nogil=True, fastmath=True)
def sample_rays(pixels: np.ndarray, x: float, y: float, rays: np.ndarray, first: float, count: int) -> np.ndarray:
    """A row for each of the unit vectors `rays`: `count` samples a pixel apart, from radius `first` outwards."""
    height, width = pixels.shape
    profiles = np.empty((len(rays), count), np.float32)
    for ray in range(len(rays)):
        for step in range(count):
            at_x = min(max(x + (first + step) * rays[ray, 0], 0.0), width - 1.0)
            at_y = min(max(y + (first + step) * rays[ray, 1], 0.0), height - 1.0)
            left, top = int(at_x), int(at_y)
            right, bottom = min(left + 1, width - 1), min(top + 1, height - 1)
            across, down = at_x - left, at_y - top
            upper = pixels[top, left] * (1 - across) + pixels[top, right] * across
            lower = pixels[bottom, left] * (1 - across) + pixels[bottom, right] * across
            profiles[ray, step] = upper * (1 - down) + lower * down
    return profiles


def lasting(profiles: np.ndarray, length: int) -> np.ndarray:
    """The least of the next `length` samples: a lasting rise keeps its place, and a glint is flattened."""
    return cv2.erode(profiles, np.ones((1, length), np.uint8), anchor=(0, 0))


def radial_gradient(profiles: np.ndarray, sigma: float, neighbours: int = 1) -> np.ndarray:
    """Grey levels gained per pixel outwards, smoothed by `sigma` along each ray and over `neighbours` rays."""
    offsets = np.arange(-math.ceil(2.5 * sigma), math.ceil(2.5 * sigma) + 1)
    slope = offsets * np.exp(-0.5 * (offsets / sigma) ** 2)
    across = np.full(neighbours, 1 / neighbours)
    return cv2.sepFilter2D(profiles, cv2.CV_32F, slope / (slope @ offsets), across, borderType=cv2.BORDER_REPLICATE)


def edges_near(
    pixels: np.ndarray, circle: Circle, rays: np.ndarray, band: float, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """The radius and height of each ray's steepest brightening within `band` radii of the circle; nearer is better."""
    half = max(round(band * circle.radius), 1) + 1
    profiles = sample_rays(pixels, circle.x, circle.y, rays, circle.radius - half, 2 * half + 1)
    nearness = 1 - (np.arange(-half, half + 1, dtype=np.float32) / (half + 1)) ** 2
    places, heights = peaks(radial_gradient(profiles, sigma) * nearness)
    return circle.radius - half + places, heights


@njit(cache=True, nogil=True)
def peaks(scores: np.ndarray, allowed: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Where each row's highest allowed summit is, between samples, and how high. With none, the height is 0."""
    places, heights = np.full(len(scores), scores.shape[1] / 2), np.zeros(len(scores))
    for row in range(len(scores)):
        for at in range(1, scores.shape[1] - 1):
            before, here, after = scores[row, at - 1], scores[row, at], scores[row, at + 1]
            if here > heights[row] and before < here >= after and (allowed is None or allowed[row, at]):
                places[row], heights[row] = at + 0.5 * (after - before) / (2 * here - before - after), here
    return places, heights
