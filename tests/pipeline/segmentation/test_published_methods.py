"""Every method but `hybrid`, whole."""

import math
import subprocess
import sys

import cv2
import numpy as np
import pytest

from irisgate.capture.frame import Frame
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.pipeline import PipelineSettings
from irisgate.pipeline.eye import OCCLUDED
from irisgate.pipeline.gate.verdict import SURE, Detection
from irisgate.pipeline.process import process
from irisgate.pipeline.result import Reason
from irisgate.pipeline.segmentation.methods import METHODS, load_method

PUBLISHED = [name for name in METHODS if name != "hybrid"]
each_method = pytest.mark.parametrize("method", PUBLISHED)


@pytest.fixture(scope="module")
def eye():
    return render_still(person=2, gaze_x=8)


def run(grey, method):
    return process(Frame(grey), PipelineSettings(method=method, encoder="none"))


def iou(found, true):
    return np.count_nonzero((found > 0) & (true > 0)) / np.count_nonzero((found > 0) | (true > 0))


def assert_near(boundary, true, tolerance):
    assert math.dist((boundary.x, boundary.y, boundary.radius), true) < tolerance


@each_method
def test_finds_the_rendered_eye_and_the_same_again(method, eye):
    result = run(eye.pixels, method)
    (found,) = result.eyes
    assert_near(found.pupil, eye.pupil, 2.5)
    assert_near(found.iris, eye.iris, 7)
    assert found.eyelids.upper is not None
    assert iou(result.mask(), eye.mask) > 0.85
    assert run(eye.pixels, method).to_map() == result.to_map()


@each_method
@pytest.mark.parametrize("scale", [0.35, 3.0])
def test_works_at_any_scale_from_a_rough_detection(method, scale, eye):
    grey = cv2.resize(eye.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    pupil, iris = (np.multiply(circle, scale) for circle in (eye.pupil, eye.iris))
    found = load_method(method)(
        grey, Detection(pupil[0] + 0.1 * iris[2], pupil[1] - 0.1 * iris[2], 1.15 * iris[2], SURE)
    )
    assert_near(found.pupil, pupil, 0.035 * iris[2])
    assert_near(found.iris, iris, 0.08 * iris[2])


@each_method
def test_each_of_two_eyes_is_found_at_its_own_detection(method, eye):
    grey, width = np.hstack([eye.pixels, eye.pixels]), eye.pixels.shape[1]
    for shift in (0, width):
        found = load_method(method)(grey, Detection(eye.pupil.x + shift, eye.pupil.y, eye.iris.radius, SURE))
        assert found.pupil.x == pytest.approx(eye.pupil.x + shift, abs=2)


def test_a_weak_detection_lowers_the_confidence(eye):
    sure, weak = (
        load_method("pull-push")(eye.pixels, Detection(eye.pupil.x, eye.pupil.y, eye.iris.radius, score))
        for score in (SURE, SURE / 2)
    )
    assert weak.confidence < sure.confidence


@each_method
def test_refuses_shut_lids_and_a_drawn_ring(method, eye):
    ring = np.full_like(eye.pixels, 220)
    for radius, level in ((eye.iris.radius, 110), (eye.pupil.radius, 15)):
        cv2.circle(ring, (round(eye.pupil.x), round(eye.pupil.y)), round(radius), level, cv2.FILLED, cv2.LINE_AA)
    where_it_was = Detection(eye.pupil.x, eye.pupil.y, eye.iris.radius, SURE)
    for grey in (render_still(person=2, openness=0).pixels, ring):
        assert isinstance(load_method(method)(grey, where_it_was), Reason)


@each_method
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (90, 120)])
def test_pictures_of_nothing_get_a_reason(method, shape):
    random = np.random.default_rng(0)
    noise = random.integers(0, 256, shape, np.uint8)
    detections = [Detection(shape[1] / 2, shape[0] / 2, 30.0, SURE), Detection(-40.0, shape[0] + 40.0, 200.0, SURE)]
    for grey in (np.zeros(shape, np.uint8), noise, cv2.equalizeHist(cv2.GaussianBlur(noise, (0, 0), 4))):
        for detection in detections + [None] * METHODS[method].finds_eye:
            assert isinstance(load_method(method)(grey, detection), Reason)


@pytest.mark.parametrize("method", ["pull-push", "daugman"])
def test_lashes_are_marked_and_the_clean_iris_is_not(method):
    eye = render_still(person=1, openness=1.2)
    grey, (x, y, radius) = eye.pixels.copy(), np.round(eye.iris).astype(int).tolist()
    lashes = np.zeros_like(grey)
    for column in range(x - radius // 2, x + radius // 2, 12):
        cv2.line(lashes, (column, y - radius - 10), (column + 4, y - radius // 2), 1, 2)
    grey[lashes > 0] = 25
    mask = run(grey, method).mask()
    assert np.mean(mask[(lashes > 0) & (mask > 0)] == OCCLUDED) > 0.8
    assert np.mean(mask[y:][mask[y:] > 0] == OCCLUDED) < 0.05


def test_no_method_loads_another():
    """Methods meet only in `steps`."""
    script = """
import sys
from irisgate.pipeline.segmentation.methods import METHODS, load_method
packages = {"irisgate.pipeline.segmentation." + method.module.split(".")[1] for method in METHODS.values()}
for name in sys.argv[1:]:
    load_method(name)
    assert len(packages & set(sys.modules)) == 1, name
    for module in [module for module in sys.modules if module.startswith(tuple(packages))]:
        del sys.modules[module]
"""
    subprocess.run([sys.executable, "-c", script, *PUBLISHED], check=True)


@pytest.mark.parametrize(
    ("method", "least"), list(zip(PUBLISHED, (0.91, 0.90, 0.88, 0.88, 0.85, 0.85), strict=True)), ids=PUBLISHED
)
def test_overlap_on_real_eyes(method, least, iris_data):
    split = iris_data / "interval/train"
    labels = {path.stem: path for path in (split / "masks").rglob("*.*")}
    overlaps = [
        iou(run(cv2.imread(str(path), 0), method).mask(), cv2.imread(str(labels[path.stem]), 0) > 127)
        for path in sorted((split / "images").rglob("*.*"))[::60]
    ]
    assert np.median(overlaps) > least
