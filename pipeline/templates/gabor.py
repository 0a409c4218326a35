"""The default code: the phase of two Gabor wavelets, without the bits that a second picture would not repeat."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit

from ..eye import Segmentation
from .filters import DIRECTIONS, OFFSETS, RINGS, Filter, bell, separable
from .template import WORD, Template
from .unwrap import COLUMNS, EVEN_DEPTHS, ROWS, unwrap

VERSION = "gabor-1"
USUAL_DILATION = 0.45
SURROUND_WIDTH = 3  # times the centre's
SHADING_KNOTS = 16  # places around each row at which the slow change of light is measured


class Design(NamedTuple):
    """Tuned by `tools.training.gabor`. Any change needs a new VERSION."""

    fine_wavelength: float = 7.5  # columns
    fine_width: float = 0.48  # sigma of the envelope, in wavelengths
    fine_depth: float = 1.0  # sigma across the rows
    fine_surround: float = 0.6  # how much of the rings on either side is taken away, which makes rings independent
    coarse_wavelength: float = 15
    coarse_width: float = 0.28
    coarse_depth: float = 1.0
    coarse_surround: float = 0.3
    outer_limit: float = 0.93  # of the way to the limbus, beyond which there is little texture
    inward_bias: float = 0.3  # crowds the rows towards the pupil, where there is most
    dilation_bend: float = 0.0  # how unevenly the tissue gives as the pupil widens
    strongest: float = 3.0  # contrast is clipped at this many times its mean, to tame unmasked lashes and glints
    least_cover: float = 0.95  # share of a wavelet's envelope that must lie on usable iris
    fragile: float = 0.25  # a response under this share of the mean one is too near to changing sign


DESIGN = Design()


def encode(grey: np.ndarray, eye: Segmentation, design: Design = DESIGN) -> Template:
    sheet, usable = unwrap(grey, eye, _depths(eye.pupil.radius / eye.iris.radius, design))
    weights = usable.astype(np.float32)
    gather, spread = _shading()
    texture = _contrast(
        sheet, weights, (sheet * weights) @ gather @ spread, weights @ gather @ spread, design.strongest
    )
    code, mask = np.zeros(DIRECTIONS, WORD), np.zeros(DIRECTIONS, WORD)
    for scale, (*parts, envelope) in enumerate(_wavelets(design)):
        covered = envelope.apply(weights) > design.least_cover
        for part, wavelet in enumerate(parts):
            _quantise(wavelet.apply(texture), covered, design.fragile, RINGS * (2 * scale + part), code, mask)
    return Template(VERSION, code, mask)


def _depths(dilation: float, design: Design) -> np.ndarray:
    depths, give = _usual_depths(design)
    return depths + give * (dilation - USUAL_DILATION)


@cache
def _usual_depths(design: Design) -> tuple[np.ndarray, np.ndarray]:
    depths = design.outer_limit * EVEN_DEPTHS * (1 - design.inward_bias * (1 - EVEN_DEPTHS))
    return depths, design.dilation_bend * depths * (1 - depths)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _contrast(
    sheet: np.ndarray, weights: np.ndarray, grey_nearby: np.ndarray, weight_nearby: np.ndarray, strongest: float
) -> np.ndarray:
    """Grey levels relative to the light that falls there; 0 where hidden, so that a lid's edge excites no filter."""
    contrast, total, count = np.empty_like(weights), np.float32(0), np.float32(1)
    for row in range(ROWS):
        for column in range(COLUMNS):
            light = grey_nearby[row, column] / (weight_nearby[row, column] + np.float32(1e-4))
            value = (np.float32(sheet[row, column]) - light) / (light + np.float32(10)) * weights[row, column]
            contrast[row, column], total, count = value, total + abs(value), count + weights[row, column]
    limit = np.float32(strongest * total / count)
    for row in range(ROWS):
        for column in range(COLUMNS):
            contrast[row, column] = min(max(contrast[row, column], -limit), limit)
    return contrast


@cache
def _shading() -> tuple[np.ndarray, np.ndarray]:
    spacing = COLUMNS // SHADING_KNOTS
    bells = [np.roll(bell(OFFSETS, 0.9 * spacing), knot * spacing) for knot in range(SHADING_KNOTS)]
    spread = (spacing * np.array(bells)).round(5).astype(np.float32)
    return np.ascontiguousarray(spread.T), spread


@cache
def _wavelets(design: Design) -> list[tuple[Filter, Filter, Filter]]:
    """For each scale, its even part, its odd part and its envelope."""
    wavelets = []
    for wavelength, width, depth, surround in (design[:4], design[4:8]):
        taper, phase = bell(OFFSETS, width * wavelength), 2 * np.pi * OFFSETS / wavelength
        even, odd = taper * (np.cos(phase) - taper @ np.cos(phase)), taper * np.sin(phase)
        envelope = separable(depth, taper)
        radial = envelope.radial - np.float32(surround) * separable(SURROUND_WIDTH * depth, taper).radial
        wavelets.append((*(separable(depth, part)._replace(radial=radial) for part in (even, odd)), envelope))
    return wavelets


@njit(cache=True, nogil=True, fastmath=True)
def _quantise(
    response: np.ndarray, covered: np.ndarray, fragile: float, first_bit: int, code: np.ndarray, mask: np.ndarray
) -> None:
    total, count = np.float32(0), 1
    for ring in range(RINGS):
        for direction in range(DIRECTIONS):
            total += abs(response[ring, direction]) * np.float32(covered[ring, direction])
            count += covered[ring, direction]
    least = np.float32(fragile * total / count)
    for ring in range(RINGS):
        bit = np.uint64(first_bit + ring)
        for direction in range(DIRECTIONS):
            code[direction] |= np.uint64(response[ring, direction] > 0) << bit
            mask[direction] |= np.uint64(covered[ring, direction] & (abs(response[ring, direction]) > least)) << bit
