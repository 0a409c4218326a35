import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import make_smoothing_spline

from irisgate.pipeline.segmentation.pull_push.edges import pupil_edges
from irisgate.pipeline.segmentation.pull_push.spline import closed_spline, pupil_contour
from irisgate.pipeline.segmentation.pull_push.springs import PUPIL_RAYS, pull_and_push
from irisgate.pipeline.segmentation.steps.boundary import CONTOUR_ANGLES, from_contour
from irisgate.pipeline.segmentation.steps.polar import Circle


def dark_ellipse(across, down):
    rows, columns = np.mgrid[-96:97, -96:97]
    outside = (np.hypot(columns / across, rows / down) - 1) * across
    return (20 + 100 * np.clip(outside / 2 + 0.5, 0, 1)).astype(np.uint8)


@given(st.floats(10, 42), st.floats(0, 0.85), st.floats(0, math.tau))
def test_springs_converge_from_anywhere_in_the_pupil(radius, share, angle):
    start = Circle(96 + share * radius * math.cos(angle), 96 + share * radius * math.sin(angle), 0.0)
    rest = pull_and_push(dark_ellipse(radius, radius), start, PUPIL_RAYS, pupil_edges)
    assert math.dist(rest.circle, (96, 96, radius)) < 2
    assert rest.rounds <= 10


def test_springs_pass_over_a_glint_and_a_lid():
    pixels = cv2.circle(dark_ellipse(30, 30), (104, 108), 4, 255, cv2.FILLED)
    pixels[:84] = 200
    rest = pull_and_push(pixels, Circle(90.0, 98.0, 0.0), PUPIL_RAYS, pupil_edges)
    assert math.dist(rest.circle, (96, 96, 30)) < 2


def test_springs_do_not_converge_on_a_straight_edge():
    pixels = np.full((193, 193), 20, np.uint8)
    pixels[:, 120:] = 150
    assert pull_and_push(pixels, Circle(96.0, 96.0, 0.0), PUPIL_RAYS, pupil_edges) is None


def test_the_contour_follows_an_oval_pupil():
    pupil = from_contour(pupil_contour(dark_ellipse(32, 27), Circle(96.0, 96.0, 29.5)))
    assert (pupil.semi_major, pupil.semi_minor) == pytest.approx((32, 27), abs=1.5)  # the spline rounds it a little


@pytest.mark.parametrize("fidelity", [0.5, 0.85])
def test_the_closed_spline_is_the_open_one_far_from_its_ends(fidelity):
    random = np.random.default_rng(0)
    radii, weights = 30 + random.normal(0, 2, 64), random.uniform(0.1, 1, 64)
    turns = np.concatenate([CONTOUR_ANGLES + math.tau * turn for turn in range(-3, 4)])
    open_spline = make_smoothing_spline(turns, np.tile(radii, 7), np.tile(weights, 7), (1 - fidelity) / fidelity)
    assert closed_spline(radii, weights, fidelity) == pytest.approx(open_spline(CONTOUR_ANGLES), abs=1e-4)
