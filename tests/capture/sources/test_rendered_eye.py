import cv2
import numpy as np
import pytest

from irisgate.capture.sources.demo import demo_eye, demo_pose
from irisgate.capture.sources.opening import open_source
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.source import SourceSettings


def iris_detail(eye):
    """The texture between the true circles, unwrapped, without its shading."""
    radii = np.linspace(eye.pupil.radius, eye.iris.radius, 40)[4:-8, None]
    points = radii * np.exp(1j * np.radians(np.arange(360)))
    x, y = (points.real + eye.iris.x).astype(np.float32), (points.imag + eye.iris.y).astype(np.float32)
    strip = cv2.remap(eye.pixels, x, y, cv2.INTER_LINEAR).astype(np.float32)
    return strip - cv2.blur(strip, (31, 1))


def likeness(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.parametrize("pose", [{}, {"x": 31.3, "y": -12.6, "gaze_x": -20.4, "dilation": 0.55, "scale": 0.8}])
def test_the_pupil_is_where_the_truth_says(pose):
    eye = render_still(**pose)
    _, regions = cv2.connectedComponents((eye.pixels < 45).astype(np.uint8))
    dark = (regions == regions[round(eye.pupil.y) - 10, round(eye.pupil.x)]).astype(np.uint8)
    outlines, _ = cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    (x, y), axes, _ = cv2.fitEllipse(outlines[0])
    assert (x, y) == pytest.approx(eye.pupil[:2], abs=0.3)
    assert np.mean(axes) / 2 + 0.5 == pytest.approx(eye.pupil.radius, abs=0.5)  # the outline joins pixel centres


def test_the_mask_is_the_ring_between_the_lids():
    wide = render_still(openness=1.4)
    assert np.count_nonzero(wide.mask) == pytest.approx(np.pi * (wide.iris.radius**2 - wide.pupil.radius**2), rel=0.005)
    assert set(np.unique(render_still().mask)) == {0, 128, 255}
    assert not render_still(openness=0).mask.any()


def test_an_iris_stretches_and_rolls_and_differs_between_people():
    narrow = iris_detail(render_still(0, openness=1.4, dilation=0.3))
    rolled = iris_detail(render_still(0, openness=1.4, dilation=0.55, roll=10, x=20, seed=1))
    assert likeness(np.roll(narrow, 10, axis=1), rolled) > 0.85
    assert abs(likeness(narrow, iris_detail(render_still(1, openness=1.4, dilation=0.3)))) < 0.15


def test_the_demo_repeats_exactly_and_ends():
    source = open_source("demo:2", SourceSettings())
    checked = [np.array_equal(f.pixels, demo_eye(f.number, 2).pixels) for f in source.frames if f.number % 100 == 99]
    assert checked == [True] * 3 and source.length == 300


def test_the_demo_starts_sharp_and_open_and_then_does_everything():
    poses = [demo_pose(number) for number in range(300)]
    assert all(pose.blur == 0 and pose.openness == 1 for pose in poses[:60])
    for field, span in (("x", 30), ("gaze_x", 60), ("dilation", 0.25), ("openness", 1), ("blur", 4)):
        assert np.ptp([getattr(pose, field) for pose in poses]) >= span
