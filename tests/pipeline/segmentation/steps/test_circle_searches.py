import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisgate.pipeline.segmentation.steps.hough import canny, hough_circle, oriented_points
from irisgate.pipeline.segmentation.steps.integrodifferential import find_limbus, find_pupil
from irisgate.pipeline.segmentation.steps.limbus import rough_limbus
from irisgate.pipeline.segmentation.steps.polar import Circle, directions, peaks, radial_gradient, sample_rays
from irisgate.pipeline.segmentation.steps.window import iris_window

PUPIL, LIMBUS = Circle(103.0, 96.0, 22.0), Circle(99.0, 96.0, 64.0)
CENTRES = (80, 80, 120, 120)


@pytest.fixture(scope="module")
def rings():
    y, x = np.mgrid[:200, :200]
    outside = [np.clip((np.hypot(x - each.x, y - each.y) - each.radius) / 2 + 0.5, 0, 1) for each in (PUPIL, LIMBUS)]
    return (20 + 60 * outside[0] + 110 * outside[1]).astype(np.uint8)


def test_the_operator_finds_the_pupil_inside_a_stronger_limbus(rings):
    pupil, _ = find_pupil(rings, CENTRES, (8, 70), 4)
    assert math.dist(pupil, PUPIL) < 1
    assert math.dist(find_limbus(rings, pupil), LIMBUS) < 1


def test_the_rough_limbus_needs_no_expected_radius(rings):
    assert math.dist(rough_limbus(rings, PUPIL), LIMBUS) < 2


def test_hough_counts_only_edges_that_brighten_outwards(rings):
    points, inverted = (oriented_points(*canny(pixels, 1.2, 0.2)) for pixels in (rings, 255 - rings))
    assert math.dist(hough_circle(points, CENTRES, (40, 80)), LIMBUS) < 1
    assert hough_circle(inverted, (97, 94, 101, 98), (55, 80)) is None


@given(st.floats(0, 360))
def test_a_ramp_has_its_slope_along_every_ray(degrees):
    ramp = np.tile(np.arange(0, 200, 2, dtype=np.uint8), (100, 1))
    gradient = radial_gradient(sample_rays(ramp, 50.3, 49.6, directions(np.array([degrees])), 0.0, 30), 1.5)
    assert gradient[0, 5:-5] == pytest.approx(2 * math.cos(math.radians(degrees)), abs=1e-3)


@given(st.floats(2, 17))
def test_a_peak_is_placed_between_samples(place):
    places, _ = peaks(500 - (np.arange(20, dtype=np.float32)[None] - np.float32(place)) ** 2)
    assert places[0] == pytest.approx(place, abs=1e-3)


@given(st.floats(20, 400), st.floats(-0.5, 0.5))
def test_a_window_of_any_scale_maps_back_to_the_frame(radius, offset):
    spot = cv2.circle(np.zeros((700, 900), np.uint8), (450, 350), round(radius / 4), 255, cv2.FILLED)
    window = iris_window(spot, 450 + offset * radius, 350 - offset * radius, radius)
    moments = cv2.moments(window.pixels)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert window.to_frame(centre) == pytest.approx((450, 350), abs=0.1 / window.scale)
