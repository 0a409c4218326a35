"""A first guess at the limbus's radius, to place the band in which a method then looks for it."""

import cv2
import numpy as np

from .polar import Box, Circle, radial_gradient, sample_rays, side_directions

RAYS = side_directions(32, above=15, below=40)
LEAST_RATIO, MOST_RATIO = 1.3, 5.5  # iris radius over pupil radius, from fully dilated to fully constricted
GATE_ERROR = 1.4  # the gate's radius is within this factor of the true one
OFF_CENTRE = 0.12  # iris radii from the pupil's centre to the limbus's
BLUR = 0.035  # the limbus's width, in iris radii


def limbus_range(pupil_radius: float, expected: float | None = None) -> tuple[float, float]:
    """The radii that a limbus can have about such a pupil, and near the `expected` radius if there is one."""
    least, most = LEAST_RATIO * pupil_radius, MOST_RATIO * pupil_radius
    if expected is not None:
        least, most = max(least, expected / GATE_ERROR), min(most, expected * GATE_ERROR)
    return least, max(most, least + 4)


def limbus_centres(pupil: Circle, radius: float) -> Box:
    """Where the centre of a limbus of about this radius can be. Side arcs say little about its height."""
    reach = OFF_CENTRE * radius
    return pupil.x - reach, pupil.y - reach / 2, pupil.x + reach, pupil.y + reach / 2


def rough_limbus(pixels: np.ndarray, pupil: Circle, expected: float | None = None) -> Circle:
    """The circle level with the pupil at which the picture brightens on both sides."""
    least, most = limbus_range(pupil.radius, expected)
    least, most = max(least * (1 - OFF_CENTRE / 2), pupil.radius + 3), most * (1 + OFF_CENTRE / 2)
    profiles = sample_rays(pixels, pupil.x, pupil.y, RAYS, least, int(most - least) + 3)
    gradient = radial_gradient(profiles, BLUR * (least + most) / 2)
    # Roots, so that many rays that agree outweigh a few that cross a lash or a lid.
    votes = cv2.sqrt(np.abs(gradient)) * np.sign(gradient)
    right, left = np.maximum(votes.reshape(2, len(RAYS) // 2, -1).mean(axis=1), 0) + 0.1
    radii = least + np.arange(len(right))
    shift, radius = (radii[:, None] - radii) / 2, (radii[:, None] + radii) / 2
    scores = np.outer(right, left) * (1 - 0.5 * (shift / radius / OFF_CENTRE) ** 2)
    best = np.unravel_index(scores.argmax(), scores.shape)
    return Circle(pupil.x + float(shift[best]), pupil.y, float(radius[best]))
