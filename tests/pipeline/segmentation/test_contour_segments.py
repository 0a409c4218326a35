import cv2
import numpy as np
import pytest

from irisgate.pipeline.segmentation.contour_segments.assembly import Segment, assemble, beginning_segment
from irisgate.pipeline.segmentation.contour_segments.detectors import DARK_FLOOR, feature_values, integrate_channels
from irisgate.pipeline.segmentation.contour_segments.ellipse_rays import reach
from irisgate.pipeline.segmentation.contour_segments.limbus import infer_limbus_points
from irisgate.pipeline.segmentation.contour_segments.segments import cut_segments
from irisgate.pipeline.segmentation.steps.boundary import ellipse


def arc(first, last):
    angles = np.radians(np.arange(first, last, 1.5))
    return np.rint(np.column_stack([100 + 40 * np.cos(angles), 100 + 32 * np.sin(angles)])).astype(int)


def test_edges_are_cut_at_junctions_and_corners_but_not_along_a_curve():
    edges = np.zeros((120, 200), np.uint8)
    cv2.circle(edges, (40, 40), 25, 255)
    edges[20, 100:160] = edges[20:50, 130] = 255  # a T
    edges[100, 100:130] = edges[70:100, 100] = 255  # an L
    edges[110, 10:14] = 255  # too short
    runs = cut_segments(edges)
    assert len(runs) == 1 + 3 + 2
    assert len(runs[0]) == np.count_nonzero(edges[:80, :80])
    assert all(np.abs(np.diff(run, axis=0)).max() == 1 for run in runs)


def test_assembly_starts_on_a_genuine_curve_and_leaves_out_a_lash():
    straight = np.column_stack([np.arange(200), np.full(200, 20)])
    lash = np.column_stack([np.arange(58, 20, -1), np.arange(96, 58, -1)])
    pieces = [arc(0, 170), arc(190, 280)[::-1], arc(295, 345)]
    segments = [
        Segment(straight, 200),
        Segment(arc(0, 300) // 2, 0),
        *(Segment(p, len(p)) for p in pieces),
        Segment(lash, 0),
    ]
    assert beginning_segment(segments) == 2
    found = assemble(segments, 2)
    assert (found.x, found.y, found.semi_major, found.semi_minor) == pytest.approx((100, 100, 40, 32), abs=0.5)


def test_inferred_points_take_the_pupils_shape_and_are_the_minority():
    pupil, limbus = ellipse(100, 100, 30, 24, 20), ellipse(100, 100, 75, 60, 20)
    detected = limbus.contour[np.r_[0:8, 26:36]]
    inferred = infer_limbus_points(detected, pupil)
    assert 0 < len(inferred) < len(detected) / 2
    assert reach(inferred, limbus) == pytest.approx(1, abs=0.01)


def test_a_feature_is_the_difference_of_two_box_means_in_the_patch():
    pixels = np.full((40, 40), 48, np.uint8)
    pixels[:, 20:] = 112
    right_less_left = np.array([[1, 8, 0, 17, 17, 0, 0, 8, 17]])
    values = feature_values(integrate_channels(pixels), np.array([[20, 0], [39, 39]]), right_less_left)
    assert values[0] == pytest.approx([np.log((112 - 48 + DARK_FLOOR) / DARK_FLOOR), 0], abs=1e-5)
