"""Where the boundaries are looked at from (section III.B). The first viewpoint is the pivot."""

import numpy as np

from ..steps.polar import directions

SPREAD = 0.5  # pupil radii from the centre to the outermost viewpoints
# For each count, its rings as (viewpoints, angle of the first in degrees, share of SPREAD).
LAYOUTS = {
    1: (),
    3: ((2, 0, 1.0),),
    4: ((3, 90, 1.0),),
    5: ((4, 0, 1.0),),
    9: ((8, 0, 1.0),),
    13: ((4, 45, 0.5), (8, 0, 1.0)),
}


def layout(centre: np.ndarray, pupil_radius: float, count: int = 13) -> np.ndarray:
    rings = [directions(first + np.arange(n) * 360 / n) * share for n, first, share in LAYOUTS[count]]
    return centre + np.concatenate([np.zeros((1, 2)), *rings]) * SPREAD * pupil_radius


def from_agents(centre: np.ndarray, pupil_radius: float, agents: np.ndarray) -> np.ndarray:
    """The paper's layout I: the agents that ended in the pupil."""
    return np.vstack([centre, agents[np.linalg.norm(agents - centre, axis=1) < SPREAD * pupil_radius]])
