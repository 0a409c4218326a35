"""The extended k-means, which thins a semi-binarised picture down to its dense, gathered parts (section 4.2)."""

import numpy as np
from numba import njit

GRID = 4  # 16 centres
ROUNDS = 12
LEAST_CLUSTERS = 5
SPARSE = 0.6  # of the mean density
SETTLED = 0.5  # cells that any centre still moves
SINGULAR = 1.7  # times the median distance from a centre to the others
SCATTERED = 4.0  # times the median variance: the paper's "significant difference"
CELL = 2  # pixels: clusters are far larger than this, so one pixel in four is enough to find them


def reduce_by_clustering(dark: np.ndarray) -> np.ndarray:
    """The part of the boolean picture `dark` that is in the clusters that remain."""
    cells = dark[::CELL, ::CELL]
    if not cells.any():
        return dark
    points, tags, centres = extended_k_means(np.argwhere(cells).astype(float), _grid(cells.shape))
    kept = points[~np.isin(tags, outcasts(points, tags, centres))].astype(int)
    remaining = np.zeros_like(cells)
    remaining[kept[:, 0], kept[:, 1]] = True
    return dark & remaining.repeat(CELL, 0).repeat(CELL, 1)[: dark.shape[0], : dark.shape[1]]


def extended_k_means(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Algorithm 1. Returns the points that remain, the cluster of each, and the centres."""
    for _ in range(ROUNDS):
        tags, counts, sums, areas = _assign(points, centres)
        alive = counts > 0
        before, centres = centres, sums / np.maximum(counts, 1)[:, None]
        if np.abs(centres - before)[alive].max() < SETTLED:
            break
        spare = max(int(alive.sum()) - LEAST_CLUSTERS, 0)
        density = counts / areas
        sparse = _lowest(density, alive & (density < SPARSE * density[alive].mean()), min(spare, 1))
        if len(sparse):
            points, alive[sparse] = points[~np.isin(tags, sparse)], False
        else:  # a small cluster loses its centre, and its points merge with their neighbours
            alive[_lowest(counts, alive & (counts < counts[alive].mean()), spare)] = False
        centres = centres[alive]
    centres = centres[_assign(points, centres)[1] > 0]
    return points, _assign(points, centres)[0], centres


def outcasts(points: np.ndarray, tags: np.ndarray, centres: np.ndarray) -> list[int]:
    """The cluster that stands apart and the one with the highest variance, where they differ clearly from the rest."""
    if len(centres) <= 2:
        return []
    apartness = np.linalg.norm(centres[:, None] - centres, axis=2).sum(axis=1)
    variances = np.bincount(tags, ((points - centres[tags]) ** 2).sum(axis=1)) / np.bincount(tags)
    measures = ((apartness, SINGULAR), (variances, SCATTERED))
    return [int(measure.argmax()) for measure, limit in measures if measure.max() > limit * np.median(measure)]


def _grid(shape: tuple[int, ...]) -> np.ndarray:
    return (np.mgrid[:GRID, :GRID].reshape(2, -1).T + 0.5) * shape / GRID


def _lowest(values: np.ndarray, eligible: np.ndarray, most: int) -> np.ndarray:
    order = values.argsort(kind="stable")
    return order[eligible[order]][:most]


@njit(cache=True, nogil=True)
def _assign(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each point's nearest centre; then each cluster's count, sum of points and bounding box's area."""
    tags, counts, sums = np.zeros(len(points), np.int64), np.zeros(len(centres)), np.zeros(centres.shape)
    low, high = np.full(centres.shape, 1e9), np.zeros(centres.shape)
    for point in range(len(points)):
        tag, nearest = 0, np.inf
        for centre in range(len(centres)):
            distance = (points[point, 0] - centres[centre, 0]) ** 2 + (points[point, 1] - centres[centre, 1]) ** 2
            if distance < nearest:
                tag, nearest = centre, distance
        tags[point] = tag
        counts[tag] += 1
        for axis in range(2):
            at = points[point, axis]
            sums[tag, axis] += at
            low[tag, axis], high[tag, axis] = min(low[tag, axis], at), max(high[tag, axis], at)
    return tags, counts, sums, (high[:, 0] - low[:, 0] + 1) * (high[:, 1] - low[:, 1] + 1)
