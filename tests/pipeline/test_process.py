import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import irisgate
from irisgate.capture.frame import Frame
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.pipeline import PipelineSettings
from irisgate.configs.settings import Settings
from irisgate.errors import InputError
from irisgate.evaluation.evaluating import evaluate
from irisgate.pipeline.eye import Eye
from irisgate.pipeline.process import process
from tools.experiments.refusals import PUPIL_HIDDEN, SHUT, eyes_in


def template_of(image):
    return irisgate.encode(image, irisgate.segment(image).eyes[0])


def test_the_python_names_tell_people_apart():
    first, again, other = (
        template_of(render_still(person, seed=x, x=x).pixels) for person, x in ((1, 0), (1, 30), (2, 0))
    )
    assert irisgate.compare(first, first) == 0
    assert irisgate.compare(first, again) < 0.2 < 0.4 < irisgate.compare(first, other)


def test_the_form_of_the_array_does_not_matter():
    grey = render_still().pixels
    frozen = grey.copy()
    frozen.flags.writeable = False
    forms = (cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), grey.astype(np.uint16) * 257, np.asfortranarray(grey), frozen)
    assert all(irisgate.segment(form).to_map() == irisgate.segment(grey).to_map() for form in forms)


def test_two_eyes_run_left_to_right_with_their_sides():
    result = irisgate.segment(np.hstack([render_still(1, blur=2).pixels, render_still(2).pixels]))
    assert [(eye.iris.x > 640, eye.side) for eye in result.eyes] == [(False, "right"), (True, "left")]
    assert result.eyes[0].track != result.eyes[1].track


def test_an_eye_read_back_from_json_gives_the_same_template():
    grey = render_still(x=-250).pixels
    result = process(Frame(grey), PipelineSettings())
    eye = Eye.from_map(json.loads(json.dumps(result.to_map()))["eyes"][0], result.mask())
    again = irisgate.encode(grey, eye)
    assert np.array_equal(again.code, result.templates[0].code) and np.array_equal(again.mask, result.templates[0].mask)


@given(st.sampled_from([1, 2, 7, 24, 100, 701]), st.sampled_from([1, 3, 9, 64, 2000]), st.integers(0, 9))
def test_noise_of_any_size_gets_a_reason(height, width, seed):
    result = irisgate.segment(np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8))
    assert result.reason and result.to_map()["eyes"] == [] and not result.mask().any()


def test_an_unknown_method_or_encoder_is_named():
    grey = render_still().pixels
    with pytest.raises(InputError, match="magic"):
        irisgate.segment(grey, "magic")
    with pytest.raises(InputError, match="magic"):
        irisgate.encode(grey, irisgate.segment(grey).eyes[0], "magic")


def test_a_real_clip_has_an_eye_except_in_its_blinks(samples):
    found = eyes_in(samples / "eyeloop_human_3blink.mp4", "hybrid")
    assert not any(found[first : last + 1].any() for first, last in SHUT)
    assert np.delete(found, np.r_[tuple(slice(first - 2, last + 3) for first, last in PUPIL_HIDDEN)]).mean() >= 0.98


def test_real_eyes_match_with_few_errors(iris_data):
    figures = evaluate(iris_data / "lamp/test/images", Settings()).figures
    assert figures["eer_pct"] <= 0.5 and figures["fnmr_pct_at_fmr_1e-4"] <= 1


def test_common_mistakes_are_named():
    grey = render_still().pixels
    result = irisgate.segment(grey)
    assert (result.width, result.height) == (640, 480)
    for mistake, cause in (
        (lambda: irisgate.segment("eye.png"), "read the file first"),
        (lambda: irisgate.encode(grey, result), "not a Result"),
        (lambda: irisgate.encode(grey[:50, :50], result.eyes[0]), "larger image"),
        (lambda: irisgate.compare(template_of(grey), None), "two templates"),
    ):
        with pytest.raises(InputError, match=cause):
            mistake()
