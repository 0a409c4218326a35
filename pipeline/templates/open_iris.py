"""Templates that open-iris's matcher takes, from the parameters of its version 1.11 pipeline."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..eye import Segmentation
from .open_iris_format import COLUMNS, RINGS, from_rings
from .template import Template
from .unwrap import unwrap


class Gabor(NamedTuple):
    """In pixels of the sheet. The wave runs around the iris."""

    length: int
    wavelength: float
    sigma_around: float
    sigma_across: float


GABORS = Gabor(41, 28.0, 7.0, 6.13), Gabor(17, 8.0, 2.0, 5.86)
REACH = 10  # rows of a filter on each side of its middle
SHEET_ROWS, SHEET_COLUMNS = 128, 512
DEPTHS = np.linspace(0, 1, SHEET_ROWS)
RIM = 3  # rows that lie within a pixel of a contour, where the mask is a toss-up
SATURATED = 254
MIN_CLEAR = 0.93  # share of a filter's weight that must lie on usable iris
STRENGTHS = (0.0001, 0.275)  # a weaker response is noise, and a stronger one is an edge that is not iris
FRAGILE = math.sin(math.radians(5))  # a bit is fragile when the phase is this near to flipping it


def encode(grey: np.ndarray, eye: Segmentation) -> Template:
    sheet, usable = unwrap(grey, eye, DEPTHS, SHEET_COLUMNS)
    usable[:RIM], usable[-RIM:] = usable[RIM], usable[-RIM - 1]
    filters, weights = _spectra()
    response = _correlate(sheet, filters)
    clear = _correlate(usable & (sheet < SATURATED), weights) >= MIN_CLEAR
    strength = np.hypot(response[..., :1], response[..., 1:])
    steady = (strength >= STRENGTHS[0]) & (strength <= STRENGTHS[1]) & (abs(response) >= FRAGILE * strength)
    return from_rings(response > 0, clear & steady)


def _correlate(sheet: np.ndarray, spectra: list[tuple[slice, np.ndarray]]) -> np.ndarray:
    """Ordered (ring, column, filter, real or imaginary)."""
    rows = np.fft.rfft(sheet.astype(np.float32))
    rings = np.array([(kernels * rows[band]).sum(-2) for band, kernels in spectra])
    return np.fft.irfft(rings)[..., :: SHEET_COLUMNS // COLUMNS].transpose(0, 3, 1, 2)


@cache
def _spectra() -> tuple[list[tuple[slice, np.ndarray]], list[tuple[slice, np.ndarray]]]:
    """For each ring, its rows of the sheet with the spectra of the filters; and the same for their sizes."""
    filters, weights = [], []
    for middle in range(0, SHEET_ROWS, SHEET_ROWS // RINGS):
        band = slice(max(middle - REACH, 0), min(middle + REACH + 1, SHEET_ROWS))
        height = band.stop - band.start
        # Where the sheet ends, the format centres a shortened filter on the rows that there are.
        kernels = [_kernel(gabor)[:, REACH - height // 2 :][:, :height] for gabor in GABORS]
        filters.append((band, _spectrum([each / each[0].size for each in kernels])))
        weights.append((band, _spectrum([abs(each) / abs(each).sum((1, 2), keepdims=True) for each in kernels])))
    return filters, weights


def _kernel(gabor: Gabor) -> np.ndarray:
    """The real and the imaginary part, each of unit norm."""
    across, around = np.ogrid[-REACH : REACH + 1, -(gabor.length // 2) : gabor.length // 2 + 1]
    spread = (around / gabor.sigma_around) ** 2 + (across / gabor.sigma_across) ** 2
    bell, phase = np.exp(-spread / 2), 2 * np.pi * around / gabor.wavelength
    even, odd = bell * np.cos(phase), bell * np.sin(phase)
    # The format makes each row blind to brightness by taking its sum out in proportion to `spread`.
    even -= spread * (even.sum(1) / spread.sum(1))[:, None]
    return np.array([part / np.linalg.norm(part) for part in (even, odd)])


def _spectrum(kernels: list[np.ndarray]) -> np.ndarray:
    frequencies = np.arange(SHEET_COLUMNS // 2 + 1) / SHEET_COLUMNS
    taps = (np.arange(kernel.shape[-1]) - kernel.shape[-1] // 2 for kernel in kernels)
    waves = (np.exp(2j * np.pi * np.outer(offsets, frequencies)) for offsets in taps)
    return np.array([kernel @ wave for kernel, wave in zip(kernels, waves, strict=True)], np.complex64)
