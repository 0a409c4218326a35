import numpy as np
import pytest
from scipy.ndimage import correlate1d

from irisgate.capture.sources.rendered_eye import render_still
from irisgate.pipeline.eye import Eyelids, Mask, Segmentation
from irisgate.pipeline.segmentation.steps.boundary import circle
from irisgate.pipeline.segmentation.steps.mask import annulus_mask
from irisgate.pipeline.templates.compare import align, compare
from irisgate.pipeline.templates.encoders import VERSIONS, make_template
from irisgate.pipeline.templates.filters import OFFSETS, bell, separable
from irisgate.pipeline.templates.unwrap import COLUMNS, EVEN_DEPTHS, ROWS, unwrap


def template(encoder, person, spoil=False, **pose):
    eye = render_still(person, **pose)
    truth = Segmentation(circle(*eye.pupil), circle(*eye.iris), Eyelids(), Mask(0, 0, eye.mask), 1)
    return make_template(np.where(spoil & (eye.mask == 0), 255, eye.pixels).astype(np.uint8), truth, encoder)


def test_rows_run_outwards_and_columns_clockwise():
    pupil, iris = circle(120, 120, 40), circle(120, 120, 100)
    eye = Segmentation(pupil, iris, Eyelids(), annulus_mask((200, 240), pupil, iris, Eyelids()), 1)
    heights = np.indices((200, 240))[0].astype(np.uint8)
    expected = 120 + (40 + 60 * EVEN_DEPTHS[:, None]) * np.sin(2 * np.pi * np.arange(COLUMNS) / COLUMNS)
    sheet, usable = unwrap(heights, eye)
    assert abs(sheet - expected)[usable].max() < 1
    assert usable[expected < 199].all() and not usable[expected > 200].any()


@pytest.mark.parametrize("sigma", [1, 1.3, 4, 20])
def test_a_filter_runs_around_the_iris_without_a_seam(sigma):
    sheet, kernel = np.random.default_rng(0).normal(size=(ROWS, COLUMNS)).astype(np.float32), bell(OFFSETS - 3, sigma)
    smoothing = separable(1, kernel)
    expected = correlate1d(smoothing.radial @ sheet, kernel, mode="wrap")[:, ::2]
    assert smoothing.apply(sheet) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("encoder", ["gabor", "ordinal"])
def test_an_eye_matches_itself_turned_dilated_and_dimmed_and_no_other(encoder):
    first = template(encoder, 1)
    distance, shift = align(
        first, template(encoder, 1, roll=4 * 360 / 128, dilation=0.5, scale=0.8, exposure=0.6, seed=1)
    )
    assert first.version == VERSIONS[encoder] and first.code.nbytes * 8 <= 8192
    assert (distance < 0.25, shift) == (True, 4)
    assert min(compare(first, template(encoder, person)) for person in (2, 3, 4)) > 0.38


@pytest.mark.parametrize("encoder", ["gabor", "ordinal"])
def test_what_the_mask_hides_does_not_reach_the_code(encoder):
    assert compare(template(encoder, 1, openness=0.7), template(encoder, 1, spoil=True, openness=0.7)) < 0.08
