"""The ordinal code of He 2009: each bit says which of some neighbouring patches of the iris is the brighter."""

import numpy as np

from ..eye import Segmentation
from .filters import OFFSETS, Filter, bell, separable
from .template import Template
from .unwrap import unwrap

VERSION = "ordinal-1"
RADIAL_SIGMA = 1.2  # rows
LEAST_COVER = 0.7  # share of a filter's lobes that must lie on usable iris
# Each filter's lobe width, and its lobes as place and weight; in columns. The weights sum to zero.
LOBES = [
    (1.5, {-2.5: 1, 2.5: -1}),
    (1.5, {-5: -1, 0: 2, 5: -1}),
    (2.5, {-4.5: 1, 4.5: -1}),
    (2.5, {-9: -1, 0: 2, 9: -1}),
]


def _filter_and_footprint(sigma: float, lobes: dict[float, int]) -> tuple[Filter, Filter]:
    bells, weights = np.array([bell(OFFSETS - place, sigma) for place in lobes]), np.array(list(lobes.values()))
    return separable(RADIAL_SIGMA, weights @ bells), separable(RADIAL_SIGMA, abs(weights) @ bells / abs(weights).sum())


_FILTERS = [_filter_and_footprint(*lobes) for lobes in LOBES]


def encode(grey: np.ndarray, eye: Segmentation) -> Template:
    sheet, usable = unwrap(grey, eye)
    # Hidden parts take their row's mean, so that the edge of a lid excites no filter.
    means = (sheet * usable).sum(1, keepdims=True) / (usable.sum(1, keepdims=True) + 1e-3)
    texture = (sheet - means.astype(np.float32)) * usable
    code = [lobes.apply(texture) > 0 for lobes, _ in _FILTERS]
    weights = usable.astype(np.float32)
    mask = [footprint.apply(weights) > LEAST_COVER for _, footprint in _FILTERS]
    return Template.from_bits(VERSION, np.concatenate(code).T, np.concatenate(mask).T)
