from dataclasses import replace

import numpy as np
import pytest

from irisgate.capture.frame import Frame
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.settings import Settings, load_settings
from irisgate.errors import InputError
from irisgate.pipeline.process import process
from irisgate.pipeline.templates.compare import compare
from irisgate.sinks.enrollment.enrollment import Enrollment
from irisgate.sinks.enrollment.fusion import fuse
from irisgate.sinks.gallery.admission import Refused
from irisgate.sinks.gallery.threshold import same_eye
from tools.rigs.synthetic_templates import random_template, seen_again


@pytest.fixture
def enroll(play):
    return lambda shots, side=None, stills=False: play(Enrollment(Settings(), side, {}), shots, stills)


@pytest.fixture
def refusal(enroll):
    def refused(*arguments, **options):
        with pytest.raises(Refused) as caught:
            enroll(*arguments, **options)
        return f"{caught.value.reason}: {caught.value}"

    return refused


@pytest.fixture
def whose(shots):
    def person(capture):
        (found,) = (n for n in range(3) if same_eye(capture.entry.templates[0], shots(1, n)[0][1].templates[0]))
        return found, capture.entry.side

    return person


def test_it_stops_when_it_has_enough_and_a_blink_costs_nothing(enroll, shots, whose):
    (capture,), taken = enroll(shots(10) + shots(4, 0) + shots(3, 0, openness=0) + shots(100, 0), "left")
    assert whose(capture) == (0, "left")
    assert taken <= 10 + 17


@pytest.mark.parametrize("stills", [False, True])
@pytest.mark.parametrize(("first", "second"), [(1, 30), (5, 5), (9, 1), (12, 30)])
def test_another_eye_ends_the_attempt(refusal, shots, first, second, stills):
    assert refusal(shots(first, 0) + shots(second, 1), stills=stills).startswith("another_eye")


def test_it_locks_on_an_eye_too_blurred_to_enroll(refusal, shots):
    assert refusal(shots(6, 0, blur=5) + shots(30, 1)).startswith("another_eye")


def test_it_waits_a_while_for_heavy_lids_to_open(enroll, shots):
    frame, result = shots(1, 0)[0]
    hidden = replace(result.eyes[0], quality=result.eyes[0].quality._replace(usable_area=40))
    drowsy = [(frame, replace(result, eyes=(hidden,)))] * 100
    assert 44 < enroll(drowsy)[1] < 48
    (capture,), taken = enroll(drowsy[:25] + shots(30, 0))
    assert taken == 26 and capture.best.ample


def test_whoever_steps_up_after_a_blurred_eye_has_left_is_not_enrolled(refusal, shots):
    assert refusal(shots(6, 0, blur=5) + shots(40) + shots(30, 1)).startswith("eye_lost")


def test_a_blurred_iris_times_out_by_name_and_enrolls_once_sharp(refusal, enroll, shots, whose):
    said = refusal(shots(250, 0, blur=4))
    assert "timed out after 20 s" in said and "focus failed" in said
    assert whose(enroll(shots(20, 0, blur=4) + shots(20, 0))[0][0]) == (0, None)
    assert "no eye was found" in refusal(shots(5))


def test_a_dark_iris_in_visible_light_is_refused_with_a_hint_at_infrared(refusal):
    eye = render_still()
    pupil = np.percentile(eye.pixels, 1)
    frame = Frame(np.where(eye.mask, pupil + 0.03 * (eye.pixels - pupil), eye.pixels).round().astype(np.uint8))
    said = refusal([(frame, process(frame, Settings().pipeline))] * 5)
    assert "iris_pupil_contrast failed" in said and "near-infrared" in said


def test_a_dim_picture_fails_on_its_exposure_and_is_not_called_blurred(play, shots):
    strict = load_settings(quality={"grey_utilisation": [6, 8]})
    with pytest.raises(Refused, match=r"grey_utilisation failed.*too dark") as caught:
        play(Enrollment(strict, None, {}), shots(5, 0, exposure=0.25))
    assert "focus" not in str(caught.value)


def test_a_limit_is_a_setting_and_its_refusal_gives_the_figures(play, enroll, shots):
    eye, strict = shots(1, 0) * 20, load_settings(quality={"iris_sclera_contrast": [90, 100]})
    measured = eye[0][1].eyes[0].quality.iris_sclera_contrast
    with pytest.raises(Refused, match=rf"iris_sclera_contrast failed .*nearest {measured:.3g}, needs 90 to 100"):
        play(Enrollment(strict, None, {}), eye)
    assert enroll(eye)[0]


def test_two_eyes_are_both_taken_or_the_one_named(enroll, refusal, shots, whose):
    face = shots(20, 0, 1)
    assert list(map(whose, enroll(face)[0])) == [(1, "left"), (0, "right")]
    assert list(map(whose, enroll(shots(8, 1) + face, "right")[0])) == [(0, "right")]
    assert refusal(shots(8, 2) + face, "right").startswith("another_eye")
    assert refusal(shots(20, 0, 0)).startswith("same_eye")


def test_one_still_is_enough_and_keeps_the_side_that_its_record_states(enroll, refusal, shots, whose):
    record = shots(1, 0, side="right")
    assert whose(enroll(record, stills=True)[0][0]) == (0, "right")
    assert refusal(record, "left", stills=True).startswith("wrong_side")
    both = record + shots(1, 1, side="left")
    assert list(map(whose, enroll(both, stills=True)[0])) == [(1, "left"), (0, "right")]
    assert list(map(whose, enroll(both, "left", stills=True)[0])) == [(1, "left")]
    assert refusal(shots(2, 0)).startswith("no_usable_eye")  # two frames of a video are not


def test_fusion_lines_frames_up_and_drops_the_bits_that_waver():
    truth = random_template(1)
    frames = [seen_again(truth, 0.1, shift, seed) for seed, shift in enumerate((0, 5, -4, 2))]
    fused = fuse(frames)
    assert np.bitwise_count((fused.code ^ truth.code) & fused.mask).sum() <= 3
    assert np.bitwise_count(fused.mask).sum() / np.bitwise_count(truth.mask).sum() == pytest.approx(0.9**4, abs=0.03)
    assert compare(fuse(frames[:1]), frames[0]) == compare(frames[0], frames[0])


def test_limits_the_wrong_way_round_are_refused():
    with pytest.raises(InputError, match="focus"):
        load_settings(quality={"focus": [100, 50]})
