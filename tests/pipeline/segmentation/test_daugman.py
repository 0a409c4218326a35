import numpy as np
import pytest

from irisgate.pipeline.segmentation.daugman.fourier import fourier_series
from irisgate.pipeline.segmentation.daugman.lashes import lash_threshold
from irisgate.pipeline.segmentation.steps.boundary import CONTOUR_ANGLES
from irisgate.pipeline.segmentation.steps.iris_halves import IrisHalves


def bell(mean):
    heights = np.exp(-0.5 * ((np.arange(256) - mean) / 8) ** 2)
    return heights / heights.sum()


def test_the_series_keeps_the_shape_and_drops_the_ripple():
    shape = 40 + 3 * np.cos(2 * CONTOUR_ANGLES)
    assert fourier_series(shape + np.sin(9 * CONTOUR_ANGLES), 4) == pytest.approx(shape)


def test_lashes_are_inferred_only_from_a_significant_dark_population():
    mixed = IrisHalves(0, 0.8 * bell(120) + 0.2 * bell(40), bell(120))
    assert 65 < lash_threshold(mixed, 5000) < 115
    assert lash_threshold(mixed, 10) == 0
    assert lash_threshold(IrisHalves(0, bell(120), bell(120)), 5000) == 0
