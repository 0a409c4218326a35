"""Points measured against an ellipse along the rays from its centre."""

import numpy as np

from ...eye import Boundary


def reach(points: np.ndarray, ellipse: Boundary) -> np.ndarray:
    """1 for a point on the ellipse, 2 for one on the concentric ellipse of twice the size."""
    turned = (points - (ellipse.x, ellipse.y)) @ (1, 1j) * np.exp(-1j * np.radians(ellipse.angle))
    return np.hypot(turned.real / ellipse.semi_major, turned.imag / ellipse.semi_minor)


def onto_ellipse(points: np.ndarray, ellipse: Boundary) -> np.ndarray:
    centre = (ellipse.x, ellipse.y)
    return (points - centre) / np.maximum(reach(points, ellipse), 1e-6)[:, None] + centre
