from dataclasses import replace

from irisgate.capture.frame import Frame
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.settings import load_settings
from irisgate.pipeline.process import process
from irisgate.sinks.enrollment.samples import samples_of
from irisgate.sinks.kiosk.coaching import Coach

SETTINGS = load_settings(quality={"iris_radius": [70, 140], "openness": [0.85, 1]})


def instructions(*poses, step=1.0):
    coach, said = Coach(SETTINGS.quality), []
    for number, pose in enumerate(poses):
        result = process(frame := Frame(render_still(**pose).pixels), SETTINGS.pipeline)
        said.append(coach.instruct(replace(result, time=number * step), samples_of(frame, result, SETTINGS)))
    return said


def test_each_fault_has_its_instruction():
    poses = {"scale": 0.55}, {"scale": 1.5}, {"openness": 0.6}, {"exposure": 0.01}, {}
    assert instructions(*poses) == ["closer", "back", "open", "look", "still"]


def test_a_blur_is_cured_by_going_back_to_where_it_was_sharp():
    poses = {}, {"scale": 0.85, "blur": 5}, {"scale": 1.15, "blur": 6}, {"blur": 5}
    assert instructions(*poses) == ["still", "closer", "back", "still"]


def test_a_blink_does_not_change_the_instruction():
    assert set(instructions({}, {}, {}, {"openness": 0.6}, {"openness": 0}, {}, step=0.1)) == {"still"}
