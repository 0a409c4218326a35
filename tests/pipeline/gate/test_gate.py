import math

import numpy as np
import pytest

from irisgate.capture.frame import Frame
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.pipeline import PipelineSettings
from irisgate.pipeline.gate.cascade import WINDOW, Cascade, find_windows, shipped_cascade
from irisgate.pipeline.gate.reflections import remove_reflections
from irisgate.pipeline.gate.search import Search, search_near
from irisgate.pipeline.gate.tracking import MEMORY, Gate
from irisgate.pipeline.gate.verdict import SURE, Detection
from irisgate.pipeline.result import Reason
from tools.training.boosting import BINS, boost, votes

SETTINGS = PipelineSettings()
BLANK = np.full((480, 640), 128, np.uint8)


def follow(pictures):
    gate = Gate(SETTINGS)
    return [gate.check(Frame(pixels, reset=False)) for pixels in pictures]


def test_a_glint_on_a_slope_is_filled_with_the_slope_and_wide_glare_stays():
    slope = np.add.outer(np.arange(60), np.arange(80)).astype(np.uint8)
    picture = slope.copy()
    picture[20:24, 30:35] = picture[40:48, 20:70] = 255
    filled = remove_reflections(picture)
    assert np.array_equal(filled[:30], slope[:30])
    assert (filled[40:48, 20:70] == 255).all()


def test_a_window_scores_the_vote_of_its_feature():
    picture = np.random.default_rng(0).integers(0, 256, (WINDOW + 2, WINDOW + 2), np.uint8)
    window = picture[:WINDOW, :WINDOW].astype(float)
    value = (window[2:20, 4:12].mean() - window[2:8, 4:12].mean()) / window.std()
    floats = (np.float32(values) for values in ([-0.5], [BINS], [np.arange(BINS)], [0]))
    cascade = Cascade(np.int32([[[4, 2, 12, 20], [4, 2, 12, 8]]]), *floats)
    found = find_windows(cascade, picture, (12, 12, 12, 12), np.ones(1))
    assert found.tolist() == [[12, 12, WINDOW, int((value + 0.5) * BINS)]]


def test_boosting_finds_the_features_that_matter():
    values = np.random.default_rng(0).normal(size=(30, 4000))
    positive = np.hypot(values[3], values[17]) < 1
    learners = boost(values, positive, np.zeros(4000), 12)
    assert {learner.feature for learner in learners[:4]} == {3, 17}
    assert np.mean((sum(votes(learner, values) for learner in learners) > 0) == positive) > 0.93


@pytest.mark.parametrize(("scale", "x", "y"), [(0.35, -200, 120), (0.6, 150, -90), (1, 0, 0), (2.6, 0, 0)])
def test_an_iris_is_found_at_any_size_and_place(scale, x, y):
    eye = render_still(3, scale=scale, x=x, y=y)
    best = Gate(SETTINGS).check(Frame(eye.pixels)).detections[0]
    assert math.hypot(best.x - eye.pupil.x, best.y - eye.pupil.y) < eye.pupil.radius
    assert best.radius == pytest.approx(eye.iris.radius, rel=0.3)


def test_a_track_survives_movement_a_dark_frame_and_a_blink():
    moving = [render_still(x=12 * step).pixels for step in range(5)]
    *seen, dark, shut, again = follow([*moving, BLANK * 0, render_still(x=48, openness=0).pixels, moving[-1]])
    assert dark.reason == Reason.TOO_DARK
    assert [detection.track for detection in shut.detections if detection.remembered] == [0]
    assert {verdict.detections[0].track for verdict in (*seen, again)} == {0}


def test_a_lost_eye_is_forgotten_in_time_or_at_a_reset():
    eye = render_still().pixels
    verdicts = follow([eye, *[BLANK] * (MEMORY + 1)])
    assert verdicts[-2].detections[0].remembered and verdicts[-1].reason == Reason.NO_IRIS
    gate = Gate(SETTINGS)
    gate.check(Frame(eye))
    assert gate.check(Frame(BLANK, reset=True)).reason == Reason.NO_IRIS


def test_a_second_eye_is_noticed_within_the_scan_interval():
    one, other = render_still(1).pixels, render_still(2).pixels
    verdicts = follow([np.hstack([one, BLANK]), *[np.hstack([one, other])] * SETTINGS.scan_interval])
    assert {(detection.x > 640, detection.track) for detection in verdicts[-1].detections} >= {(False, 0), (True, 1)}


@pytest.mark.parametrize("scale", [0.4, 1, 2])
def test_an_eye_is_followed_from_a_rough_place_at_any_size(scale):
    eye = render_still(2, scale=scale)
    x, y, radius = eye.iris
    found = search_near(eye.pixels, shipped_cascade(), Detection(x + 0.4 * radius, y - 0.3 * radius, 1.1 * radius))
    assert found.score >= SURE and math.hypot(found.x - eye.pupil.x, found.y - eye.pupil.y) < 0.15 * radius
    assert found.radius == pytest.approx(radius, rel=0.2)


def test_a_still_scene_is_scanned_only_at_the_interval_but_a_dim_eye_is_seen_at_once(monkeypatch):
    scans, everywhere = [], Search.everywhere
    monkeypatch.setattr(Search, "everywhere", lambda search: scans.append(1) or everywhere(search))
    eye, rng = render_still(exposure=0.2).pixels, np.random.default_rng(0)
    empty = [(np.median(eye) + rng.normal(0, 0.5, eye.shape)).round().astype(np.uint8) for _ in range(13)]
    *before, arrival = follow([*empty, eye])
    assert {verdict.reason for verdict in before} == {Reason.NO_IRIS}
    assert arrival.detections and len(scans) == 3
