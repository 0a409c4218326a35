import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.quality import QualityLimits
from irisgate.pipeline.eye import Eyelids, Mask, Segmentation
from irisgate.pipeline.quality.measure import circularity, measure_openness, measure_quality
from irisgate.pipeline.quality.metrics import failing
from irisgate.pipeline.quality.picture import KERNEL_QUARTER, grey_utilisation, sharpness_power
from irisgate.pipeline.segmentation.steps.boundary import CONTOUR_ANGLES, circle, from_radii
from irisgate.pipeline.segmentation.steps.mask import annulus_mask

LEAST_FOCUS = QualityLimits().focus[0]


def true_segmentation(eye):
    return Segmentation(circle(*eye.pupil), circle(*eye.iris), Eyelids(*eye.lids), Mask(0, 0, eye.mask), 1)


def test_flat_discs_give_the_closed_forms():
    grey = np.full((300, 400), 200, np.uint8)
    cv2.circle(grey, (130, 150), 100, 100, -1)
    cv2.circle(grey, (135, 150), 40, 20, -1)
    pupil, iris, lids = circle(135, 150, 40), circle(130, 150, 100), Eyelids(np.array([[0, 149.5], [400, 149.5]]))
    eye = Segmentation(pupil, iris, lids, annulus_mask(grey.shape, pupil, iris, lids), 1)
    expected = {
        "usable_area": 50,
        "iris_sclera_contrast": 100 * 100 / 260,
        "iris_pupil_contrast": 100 * 2 / 2.75,
        "circularity": 100,
        "iris_radius": 100,
        "dilation": 40,
        "concentricity": 95,
        "margin": 50,
        "focus": 0,
    }
    quality = measure_quality(grey, eye)._asdict()
    assert {name: quality[name] for name in expected} == pytest.approx(expected, abs=0.3)
    assert measure_openness(eye) == pytest.approx(0.5, abs=0.01)


def test_a_wavy_pupil_loses_its_harmonic_s_power():
    assert circularity(from_radii(99, 99, 40 + np.cos(5 * CONTOUR_ANGLES))) == pytest.approx(100 - 32**2 / 64, abs=0.2)


@given(st.integers(9, 40), st.integers(9, 40), st.integers(0, 99))
def test_sharpness_is_the_kernel_s_mean_power(height, width, seed):
    grey = np.random.default_rng(seed).choice(np.uint8([0, 90, 255]), (height, width))
    kernel = np.pad(KERNEL_QUARTER, (0, 4), "reflect").astype(float)
    responses = (np.lib.stride_tricks.sliding_window_view(grey, (9, 9))[::4, ::4] * kernel).sum((2, 3))
    assert kernel.sum() == 0
    assert sharpness_power(grey) == pytest.approx(np.mean(responses**2))


@pytest.mark.parametrize("bits", [0, 3, 8])
def test_grey_utilisation_is_the_entropy(bits):
    grey = np.random.default_rng(0).integers(0, 2**bits, (480, 640), np.uint8)
    assert grey_utilisation(grey) == pytest.approx(bits, abs=0.01)


def test_a_blurred_iris_behind_sharp_lashes_is_blurred():
    eye = render_still()
    truth = true_segmentation(eye)
    behind = np.where(eye.mask == 255, cv2.GaussianBlur(eye.pixels, (0, 0), 5), eye.pixels)
    sharp, blurred = measure_quality(eye.pixels, truth), measure_quality(behind, truth)
    assert blurred.focus < LEAST_FOCUS < sharp.focus
    assert blurred.sharpness_power > 0.5 * sharp.sharpness_power
    assert failing({**blurred._asdict(), "openness": 1}, QualityLimits()) == ["focus"]


def test_a_larger_picture_is_no_better_focused():
    small, large = (render_still(scale=scale, blur=3 * scale) for scale in (1, 2))
    focuses = [measure_quality(eye.pixels, true_segmentation(eye)).focus for eye in (small, large)]
    assert focuses[0] == pytest.approx(focuses[1], abs=6)
