import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

import irisgate
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.pipeline.gate.verdict import Detection
from irisgate.pipeline.result import Reason
from irisgate.pipeline.segmentation.hybrid.fits import fit_parabola, fit_robustly
from irisgate.pipeline.segmentation.hybrid.masking import iris_mask
from irisgate.pipeline.segmentation.hybrid.method import segment
from irisgate.pipeline.segmentation.hybrid.network import CROP_SIZE, MODEL, SCREEN_MODEL, Map, Prediction
from irisgate.pipeline.segmentation.steps.boundary import circle, ellipse


@given(st.floats(20, 200), st.floats(0.6, 0.9), st.floats(-85, 85))
def test_an_ellipse_is_recovered_despite_strays_and_a_gap(major, ratio, angle):
    points = ellipse(300, 200, major, major * ratio, angle).contour
    points[3::16] += 0.25 * (points[3::16] - (300, 200))
    found = fit_robustly(points, (np.arange(64) > 12).astype(float), 0.08, 0)
    assert found == pytest.approx((300, 200, major, major * ratio, angle), abs=0.1)


def test_a_lid_is_continued_across_the_iris():
    x = np.linspace(250, 370, 30)
    lid = fit_parabola(np.column_stack([x, 100 + (x - 320) ** 2 / 400]), 300.0, 80.0, 5)
    assert lid[:, 0].tolist() == [220, 260, 300, 340, 380]
    assert lid[:, 1] == pytest.approx(100 + (lid[:, 0] - 320) ** 2 / 400, abs=0.6)


@given(st.floats(15, 300), st.floats(-20, 500), st.floats(-20, 400))
def test_the_mask_is_cut_by_the_enlarged_maps_at_any_size_and_place(radius, x, y):
    maps = np.random.default_rng(0).normal(size=(CROP_SIZE, CROP_SIZE, len(Map))).astype(np.float32).transpose(2, 0, 1)
    scale, origin = 1.8 * radius / CROP_SIZE, (x - 0.9 * radius, y - 0.9 * radius)  # the iris overhangs them
    shapes = circle(x, y, radius / 3), circle(x, y, radius)
    mask = iris_mask((380, 480), Prediction(maps, [1, 0, 0], scale, origin), *shapes)
    rows, columns = np.mgrid[mask.box]
    places = ((rows - origin[1]) / scale, (columns - origin[0]) / scale)
    opening, occluded = (
        map_coordinates(maps[which], places, order=1, mode="nearest") for which in (Map.OPENING, Map.OCCLUDED)
    )
    beyond_doubt = (abs(np.hypot(columns - x, rows - y) / radius - 0.66) < 0.3) & (abs(opening * occluded) > 0.03)
    assert (mask.pixels == np.where(opening > 0, np.where(occluded < 0, 255, 128), 0))[beyond_doubt].all()


@given(st.integers(0, 20), st.floats(0.25, 0.6), st.floats(0.5, 1.8), st.floats(0.8, 1.2), st.floats(-30, 30))
def test_the_rendered_eye_is_segmented_as_it_was_drawn(person, dilation, scale, openness, gaze):
    eye = render_still(person, dilation=dilation, scale=scale, openness=openness, gaze_x=gaze)
    result = irisgate.segment(eye.pixels)
    (found,) = result.eyes
    assert (found.pupil.x, found.pupil.y, found.pupil.radius) == pytest.approx(eye.pupil, abs=1.2 * scale)
    assert (found.iris.x, found.iris.y, found.iris.radius) == pytest.approx(eye.iris, abs=4 * scale)
    ours, truth = result.mask() > 0, eye.mask > 0
    assert (ours & truth).sum() / (ours | truth).sum() > 0.92


def test_lids_and_glints_are_marked():
    eye = render_still(openness=0.8, dilation=0.25, gaze_x=-60)
    spot = round(eye.iris.x + 50), round(eye.iris.y + 20)
    result = irisgate.segment(cv2.circle(eye.pixels, spot, 7, 255, -1))
    upper = result.eyes[0].eyelids.upper
    assert np.interp(eye.iris.x, *upper.T) == pytest.approx(np.interp(eye.iris.x, *eye.lids[0].T), abs=4)
    assert result.mask()[spot[::-1]] == 128


def test_a_poor_start_leads_to_the_same_eye():
    eye = render_still()
    x, y, radius = eye.iris
    near, far = (
        segment(eye.pixels, Detection(*start, 1)) for start in ((x, y, radius), (x + 35, y - 15, 1.35 * radius))
    )
    assert far.pupil.contour == pytest.approx(near.pupil.contour, abs=0.7)


def test_shut_lids_are_called_shut():
    eye = render_still(openness=0)
    assert segment(eye.pixels, Detection(*eye.iris, remembered=True)) == Reason.EYE_CLOSED


@pytest.mark.parametrize("discs", [[], [(100, 90), (40, 10)], [(100, 60), (70, 200)], [(110, 120), (100, 70), (35, 0)]])
@pytest.mark.parametrize("noise", [0, 5])
def test_a_blank_frame_or_a_drawn_ring_is_no_eye(discs, noise):
    picture = np.full((480, 640), 200, np.uint8)
    for radius, shade in discs:
        cv2.circle(picture, (320, 240), radius, shade, -1, cv2.LINE_AA)
    picture = cv2.add(picture, np.random.default_rng(0).normal(0, noise, picture.shape), dtype=cv2.CV_8U)
    assert irisgate.segment(picture).reason == Reason.NO_IRIS


def test_the_models_are_small():
    assert MODEL.stat().st_size + SCREEN_MODEL.stat().st_size < 2_000_000
