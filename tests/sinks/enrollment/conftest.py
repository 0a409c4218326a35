from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from irisgate.capture.frame import Frame
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.pipeline import PipelineSettings
from irisgate.pipeline.process import process
from irisgate.sinks.enrollment.attempts import View


@cache
def _seen(people, seed, side, **pose):
    """Two people's eyes side by side stand in for one face."""
    pictures = [render_still(person, seed=seed, roll=seed, **pose).pixels for person in people]
    frame = Frame(np.hstack(pictures) if people else np.full((480, 640), 120, np.uint8), side=side)
    return frame, process(frame, PipelineSettings())


@pytest.fixture(scope="session")
def shots():
    """`count` frames of these people's eyes, or of none, with their results."""
    return lambda count, *people, side=None, **pose: [_seen(people, n % 3, side, **pose) for n in range(count)]


@pytest.fixture(scope="session")
def play():
    """Run an attempt on shots, ten a second. Returns how it ended, and how many it took."""

    def run(attempt, shots, stills=False):
        taken = []

        def frames():
            for number, (frame, result) in enumerate(shots):
                taken.append(frame)
                yield replace(frame, time=number / (30 if stills else 10), reset=stills or not number), result

        return View(frames(), {}).run(attempt), len(taken)

    return run
