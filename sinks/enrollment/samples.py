"""One eye in one frame, as an attempt sees it."""

from dataclasses import dataclass

import numpy as np

from ...capture.frame import Frame, Side
from ...configs.settings import Settings
from ...pipeline.eye import Eye
from ...pipeline.quality.metrics import failing
from ...pipeline.result import Result
from ...pipeline.templates.template import Template
from ..gallery.decision import comparable

SHARP_ENOUGH = 70  # more focus than this does not make a template better


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    frame: Frame
    eye: Eye
    template: Template
    paired: bool  # the frame shows both eyes
    values: dict[str, float]  # the quality metrics, with openness
    flaws: list[str]  # the metrics that keep it from being enrolled
    unreadable: list[str]  # those that keep it even from telling whose eye it is
    merit: float  # 0 to 100

    @property
    def side(self) -> Side | None:
        return self.eye.side

    @property
    def good(self) -> bool:
        return not self.flaws

    @property
    def rank(self) -> tuple[bool, float]:
        return self.good, self.merit


def samples_of(frame: Frame, result: Result, settings: Settings) -> list[Sample]:
    samples = []
    for eye, template in zip(result.eyes, result.templates, strict=True):
        values = {name: float(value) for name, value in eye.quality._asdict().items()} | {"openness": eye.openness}
        too_few_bits = [] if comparable(template) else ["usable_area"]
        flaws = failing(values, settings.quality) or too_few_bits
        unreadable = (failing(values, settings.identity.probe_quality) or too_few_bits) if flaws else []
        merit = values["usable_area"] * float(np.clip(values["focus"] / SHARP_ENOUGH, 0, 1))
        samples.append(Sample(frame, eye, template, len(result.eyes) == 2, values, flaws, unreadable, merit))
    return samples
