"""The default code: the phase of two Gabor wavelets, without the bits that a second picture would not repeat."""

import numpy as np

from ..eye import Segmentation
from .filters import OFFSETS, bell, levelled, separable, words
from .template import Template
from .unwrap import unwrap

VERSION = "gabor-1"


def _wavelet(wavelength: float):
    envelope = bell(OFFSETS, 0.4 * wavelength)
    even = envelope * np.cos(2 * np.pi * OFFSETS / wavelength)
    odd = envelope * np.sin(2 * np.pi * OFFSETS / wavelength)
    return separable(1.0, even - envelope * even.sum()), separable(1.0, odd), separable(1.0, envelope)


_WAVELETS = [_wavelet(10), _wavelet(20)]


def encode(grey: np.ndarray, eye: Segmentation) -> Template:
    sheet, usable = unwrap(grey, eye)
    texture = levelled(sheet, usable)
    code, mask = [], []
    for even, odd, envelope in _WAVELETS:
        covered = envelope.apply(usable) > 0.75
        for response in (even.apply(texture), odd.apply(texture)):
            code.append(response > 0)
            mask.append(covered & (abs(response) > 0.3 * (abs(response) * covered).sum() / (covered.sum() + 1)))
    return Template.from_bits(VERSION, words(code), words(mask))
