import numpy as np
import pytest
from scipy import ndimage

from irisgate.pipeline.segmentation.daugman.method import integrate_eyelids
from irisgate.pipeline.segmentation.steps.boundary import circle
from irisgate.pipeline.segmentation.steps.eyelids import histogram_filter, learned_shapes, locate_eyelids, rank_filter
from irisgate.pipeline.segmentation.steps.lashes import chi_square, predict_share
from irisgate.pipeline.segmentation.wildes.method import vote_for_eyelids

PUPIL, IRIS = circle(150, 150, 35), circle(150, 150, 100)
each_finder = pytest.mark.parametrize("find", [locate_eyelids, integrate_eyelids, vote_for_eyelids])


def upper_lid(x):
    return 85 + 0.003 * (x - 160) ** 2


def picture(with_lid):
    y, x = np.mgrid[:300, :300]
    distance = np.hypot(x - 150, y - 150)
    grey = np.select([with_lid & (y < upper_lid(x)), distance < 35, distance < 100], [220, 20, 100], 160)
    return ndimage.gaussian_filter(grey.astype(np.uint8), 1)


@each_finder
def test_a_lid_across_the_iris_is_found_and_no_other(find):
    eyelids = find(picture(True), PUPIL, IRIS)
    x, y = eyelids.upper[3:-3].T
    assert y == pytest.approx(upper_lid(x) + 2.5, abs=5)  # the margin is taken to lie a little inside the edge
    assert eyelids.lower is None


@each_finder
def test_the_limbus_is_not_taken_for_a_lid(find):
    eyelids = find(picture(False), PUPIL, IRIS)
    assert (eyelids.upper, eyelids.lower) == (None, None)


def test_the_rank_filter_takes_the_second_brightest_of_seven():
    pixels = np.random.default_rng(0).integers(0, 256, (9, 40), np.uint8)
    assert (rank_filter(pixels) == ndimage.rank_filter(pixels, -2, (1, 7)))[:, 3:-3].all()


def test_the_histogram_filter_keeps_the_points_of_one_shape():
    shapes = learned_shapes()[0]
    rows, genuine = shapes[1] + 30, np.arange(shapes.shape[1]) % 3 > 0
    rows[~genuine] += np.random.default_rng(0).uniform(8, 40, np.count_nonzero(~genuine))
    assert (histogram_filter(rows, np.ones_like(genuine), shapes) == genuine).all()


def test_more_different_histograms_predict_more_lashes():
    dark, light = np.eye(256)[[40, 120]]
    distances = [chi_square(light, (1 - share) * light + share * dark) for share in (0, 0.2, 0.5, 1)]
    assert distances[::3] == pytest.approx([0, 2])
    shares = list(map(predict_share, distances))
    assert 0 == shares[0] < shares[1] < shares[2] < shares[3] < 0.6
