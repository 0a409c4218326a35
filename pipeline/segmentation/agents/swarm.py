"""MAPL: multi-agent pupil localisation (section II)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from .agent import displacements, observe

GRID = (10, 5)  # Q agents across, K down
MOST_ITERATIONS = 35  # Ni, of condition TA
CROWD_RADIUS, CROWD_SHARE = 3.0, 0.2  # rB in pixels and CA, of condition TB
JUMP = 50.0  # pixels: the deviation of a random move, far enough to leave a bunch of lashes
VOTE_RADIUS = 5  # r1, pixels
SEED = 0  # the same picture always gives the same walk


def gather_agents(levels: np.ndarray) -> np.ndarray:
    """Where the agents are when enough of them have crowded together, or time is up."""
    agents = np.empty((0, 2))
    for agents in islice(iterate(levels), MOST_ITERATIONS):
        if concentration(agents) >= CROWD_SHARE:
            break
    return agents


def iterate(levels: np.ndarray) -> Iterator[np.ndarray]:
    """The agents' (x, y) after each iteration, without end."""
    random, last = np.random.default_rng(SEED), np.array(levels.shape[::-1]) - 1
    agents = (np.mgrid[: GRID[0], : GRID[1]].reshape(2, -1).T + 1) * last / np.add(GRID, 1)
    while True:
        moves = random.normal(0, JUMP, agents.shape)
        seen = {index: w for index, place in enumerate(agents.tolist()) if (w := observe(levels, *place)) is not None}
        if seen:
            moves[list(seen)] = displacements(np.array(list(seen.values())))
        agents = np.abs(last - np.abs(last - agents - moves)).clip(0, last)  # bouncing off the picture's sides
        yield agents


def concentration(agents: np.ndarray) -> float:
    """The largest share of the agents that is within CROWD_RADIUS of one of them."""
    return float((np.linalg.norm(agents[:, None] - agents, axis=2) <= CROWD_RADIUS).mean(axis=1).max())


def vote_for_centre(agents: np.ndarray) -> np.ndarray:
    """The pixel with the most agents near it; ties are settled by a smaller radius, and last by their mean (II.D)."""
    reach = np.arange(-VOTE_RADIUS, VOTE_RADIUS + 1)
    pixels = np.unique((agents.round()[:, None] @ (1, 1j) + (reach[:, None] + 1j * reach).ravel()).ravel())
    for radius in range(VOTE_RADIUS, 0, -1):
        counts = (np.abs(pixels[:, None] - agents @ (1, 1j)) <= radius).sum(axis=1)
        pixels = pixels[counts == counts.max()]
    return np.array([pixels.real.mean(), pixels.imag.mean()])
