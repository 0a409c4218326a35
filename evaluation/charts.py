"""The report's two charts, as SVG."""

import math
from collections.abc import Iterable

import numpy as np

from .match_errors import SCORES, Tally, trade_off

WIDTH, HEIGHT = 560, 360
LEFT, RIGHT, TOP, BOTTOM = 64, WIDTH - 20, 14, HEIGHT - 46
BINS = 100


class _Axis:
    """Ticks are (value, label), from one end of the axis to the other."""

    def __init__(self, title: str, ticks: list[tuple[float, str]]) -> None:
        self.title, self.ticks = title, ticks

    def place(self, values: Iterable[float], start: int, end: int) -> np.ndarray:
        share = np.interp(list(values), (self.ticks[0][0], self.ticks[-1][0]), (0, 1))
        return (start + share * (end - start)).round(1)


def det_curve(genuine: Tally, impostor: Tally) -> str:
    _, fmr, fnmr = trade_off(genuine, impostor)
    x, y = _decades("False match rate", impostor.pairs), _decades("False non-match rate", genuine.pairs)
    fmr, fnmr = (np.log10(rates.clip(1e-12)) for rates in (np.append(fmr, 1), fnmr))
    least = max(x.ticks[0][0], y.ticks[0][0])
    equal = _line(x, y, [least, 0], [least, 0], "equal")
    return _chart("DET curve", x, y, equal + _line(x, y, *_staircase(fmr, fnmr), "genuine"))


def histograms(genuine: Tally, impostor: Tally) -> str:
    seen = SCORES[(genuine.counts + impostor.counts) > 0]
    tenths = range(math.floor(seen[0] * 10), math.floor(seen[-1] * 10) + 2)
    x = _Axis("Score", [(tenth / 10, f"{tenth / 10:g}") for tenth in tenths])
    edges = np.linspace(x.ticks[0][0], x.ticks[-1][0], BINS + 1)
    counts = [np.histogram(SCORES, BINS, (edges[0], edges[-1]), weights=each.counts)[0] for each in (genuine, impostor)]
    # Counts on a log scale: the errors are in the tails.
    decades = range(math.ceil(math.log10(np.max(counts) + 1)) + 1)
    y = _Axis(
        "Pairs", [(-0.5, ""), *((decade, f"{10**decade:,}" if decade < 5 else f"1e{decade}") for decade in decades)]
    )
    areas = ""
    for heights, kind in zip(counts, ("genuine", "impostor"), strict=True):
        xs, ys = _staircase(edges, np.log10(heights.clip(0.1)))
        areas += _line(x, y, [xs[0], *xs, xs[-1]], [-1, *ys, -1], f"{kind} area")
    return _chart("Score histograms", x, y, areas)


def _decades(title: str, pairs: int) -> _Axis:
    decades = range(-math.ceil(math.log10(pairs + 1)), 1)
    return _Axis(title, [(decade, f"1e{decade}" if decade < -2 else f"{10**decade:g}") for decade in decades])


def _staircase(edges: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return edges.repeat(2)[1:-1], heights.repeat(2)


def _line(x: _Axis, y: _Axis, xs: Iterable[float], ys: Iterable[float], style: str) -> str:
    points = np.column_stack([x.place(xs, LEFT, RIGHT), y.place(ys, BOTTOM, TOP)])
    moved = np.append(True, np.diff(points, axis=0).any(axis=1))
    return f'<polyline class="{style}" points="{" ".join(map(str, points[moved].ravel()))}"/>'


def _chart(name: str, x: _Axis, y: _Axis, marks: str) -> str:
    parts = [f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{name}">']
    for value, label in x.ticks:
        (at,) = x.place([value], LEFT, RIGHT)
        parts.append(f'<path d="M{at} {TOP}V{BOTTOM}"/><text x="{at}" y="{BOTTOM + 18}">{label}</text>')
    for value, label in y.ticks:
        (at,) = y.place([value], BOTTOM, TOP)
        parts.append(f'<path d="M{LEFT} {at}H{RIGHT}"/><text class="end" x="{LEFT - 7}" y="{at + 4}">{label}</text>')
    parts.append(f'<text x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 6}">{x.title}</text>')
    parts.append(f'<text transform="translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)">{y.title}</text>')
    return "".join([*parts, marks, "</svg>"])
