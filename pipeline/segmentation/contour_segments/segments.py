"""Canny edges, cut into smooth runs of pixels (Li 2012, section 2.2)."""

import cv2
import numpy as np
from numba import njit

from ..steps.hough import canny, log_levels

EDGES = (1.3, 0.08)  # blur in pixels, and the share of the picture that is steep enough to start an edge
SHORTEST = 8  # pixels
CHORD = 4  # pixels on each side over which a turn is measured
CORNER = 0.7  # cosine of the turn: where a pupil's edge runs into a lid's there is a corner, but no junction
AROUND = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


def edge_map(pixels: np.ndarray) -> np.ndarray:
    return canny(log_levels(pixels), *EDGES)[0]


def cut_segments(edges: np.ndarray) -> list[np.ndarray]:
    """Runs of (x, y) pixels in order along the edge, without junctions or corners, longest first."""
    padded = cv2.copyMakeBorder(edges, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    _remove_junctions(padded)
    points, spans = _trace(padded)
    points -= 1
    return [points[start:end] for start, end in sorted(spans.tolist(), key=lambda span: span[0] - span[1])]


@njit(cache=True, nogil=True)
def _remove_junctions(edges: np.ndarray) -> None:
    before = edges.copy()
    for y, x in np.argwhere(before):
        branches = 0
        for k in range(8):
            branches += before[y + AROUND[k, 1], x + AROUND[k, 0]] > before[y + AROUND[k - 1, 1], x + AROUND[k - 1, 0]]
        if branches > 2:
            edges[y - 1 : y + 2, x - 1 : x + 2] = 0


@njit(cache=True, nogil=True)
def _trace(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every edge pixel in walking order, and the start and end of each segment among them. Erases `edges`."""
    starts = np.argwhere(edges)
    points, spans = np.empty((len(starts), 2), np.int64), np.empty((len(starts), 2), np.int64)
    end = count = 0
    for y, x in starts:
        if not edges[y, x]:
            continue
        start, edges[y, x], points[end, 0], points[end, 1] = end, 0, x, y
        end = _walk(edges, points, end + 1)
        points[start:end] = points[start:end][::-1].copy()
        end = _walk(edges, points, end)
        for at in range(start + CHORD, end + 1):
            if at == end or (at < end - CHORD and at >= start and _is_corner(points, at)):
                if at - start >= SHORTEST:
                    spans[count, 0], spans[count, 1], count = start, at, count + 1
                start = at + 1
    return points, spans[:count]


@njit(cache=True, nogil=True)
def _walk(edges: np.ndarray, points: np.ndarray, end: int) -> int:
    while True:
        for k in (0, 2, 4, 6, 1, 3, 5, 7):  # straight before diagonal, or a staircase would leave pixels behind
            x, y = points[end - 1, 0] + AROUND[k, 0], points[end - 1, 1] + AROUND[k, 1]
            if edges[y, x]:
                edges[y, x], points[end, 0], points[end, 1], end = 0, x, y, end + 1
                break
        else:
            return end


@njit(cache=True, nogil=True)
def _is_corner(points: np.ndarray, at: int) -> bool:
    ax, ay = points[at, 0] - points[at - CHORD, 0], points[at, 1] - points[at - CHORD, 1]
    bx, by = points[at + CHORD, 0] - points[at, 0], points[at + CHORD, 1] - points[at, 1]
    return ax * bx + ay * by < CORNER * np.sqrt((ax * ax + ay * ay) * (bx * bx + by * by))
