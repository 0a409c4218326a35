"""The default code: the phase of two Gabor wavelets, without the bits that a second picture would not repeat."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit

from ..eye import Segmentation
from .filters import DIRECTIONS, OFFSETS, RINGS, Filter, bell, separable
from .template import WORD, Template
from .unwrap import COLUMNS, EVEN_DEPTHS, unwrap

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
    texture = _contrast(sheet, weights, design.strongest)
    code, mask = np.zeros((2, DIRECTIONS), WORD)
    for scale, (wavelet, envelope) in enumerate(_wavelets(design)):
        covered = envelope.apply(weights) > design.least_cover
        _quantise(wavelet.apply(texture), covered, design.fragile, 2 * RINGS * scale, code, mask)
    return Template(VERSION, code, mask)


def _depths(dilation: float, design: Design) -> np.ndarray:
    depths = design.outer_limit * EVEN_DEPTHS * (1 - design.inward_bias * (1 - EVEN_DEPTHS))
    return depths * (1 + design.dilation_bend * (dilation - USUAL_DILATION) * (1 - depths))


def _contrast(sheet: np.ndarray, weights: np.ndarray, strongest: float) -> np.ndarray:
    """Grey levels relative to the light that falls there; 0 where hidden, so that a lid's edge excites no filter."""
    gather, spread = _shading()
    light = ((sheet * weights) @ gather @ spread) / (weights @ gather @ spread + 1e-4)
    contrast = (sheet - light) / (light + 10) * weights
    limit = strongest * abs(contrast).sum() / (weights.sum() + 1)
    return contrast.clip(-limit, limit)


@cache
def _shading() -> tuple[np.ndarray, np.ndarray]:
    spacing = COLUMNS // SHADING_KNOTS
    bells = [np.roll(bell(OFFSETS, 0.9 * spacing), knot * spacing) for knot in range(SHADING_KNOTS)]
    spread = (spacing * np.array(bells)).round(5).astype(np.float32)
    return np.ascontiguousarray(spread.T), spread


@cache
def _wavelets(design: Design) -> list[tuple[Filter, Filter]]:
    """For each scale, its even and odd parts side by side in one filter, and its envelope."""
    wavelets = []
    for wavelength, width, depth, surround in (design[:4], design[4:8]):
        taper, phase = bell(OFFSETS, width * wavelength), 2 * np.pi * OFFSETS / wavelength
        even, odd = taper * (np.cos(phase) - taper @ np.cos(phase)), taper * np.sin(phase)
        envelope = separable(depth, taper)
        radial = envelope.radial - np.float32(surround) * separable(SURROUND_WIDTH * depth, taper).radial
        wavelets.append((Filter(radial, np.hstack([separable(depth, part).angular for part in (even, odd)])), envelope))
    return wavelets


@njit(cache=True, nogil=True)
def _quantise(
    responses: np.ndarray, covered: np.ndarray, fragile: float, first_bit: int, code: np.ndarray, mask: np.ndarray
) -> None:
    rings, directions = covered.shape
    for part in range(2):
        response = responses[:, part * directions : (part + 1) * directions]
        least = fragile * (np.abs(response) * covered).sum() / (covered.sum() + 1)
        for ring in range(rings):
            bit = np.uint64(first_bit + part * rings + ring)
            for direction in range(directions):
                code[direction] |= np.uint64(response[ring, direction] > 0) << bit
                mask[direction] |= np.uint64(covered[ring, direction] & (abs(response[ring, direction]) > least)) << bit
