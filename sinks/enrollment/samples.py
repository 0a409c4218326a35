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
AMPLE_AREA = 55  # percent of the iris; with less in view, it is worth asking the person to open wider
TRACEABLE_FOCUS = 20  # a blurred iris is still known for the same eye down to about here


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    frame: Frame
    eye: Eye
    template: Template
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
    def ample(self) -> bool:
        return self.good and self.values["usable_area"] >= AMPLE_AREA

    @property
    def traceable(self) -> bool:
        """Good enough to notice a change of eye, if not to search a gallery."""
        return not self.unreadable or (self.unreadable == ["focus"] and self.values["focus"] >= TRACEABLE_FOCUS)

    @property
    def rank(self) -> tuple[bool, bool, float]:
        return self.good, not self.unreadable, self.merit


def samples_of(frame: Frame, result: Result, settings: Settings) -> list[Sample]:
    samples = []
    for eye, template in zip(result.eyes, result.templates, strict=True):
        values = {name: float(value) for name, value in eye.quality._asdict().items()} | {"openness": eye.openness}
        too_few_bits = [] if comparable(template) else ["usable_area"]
        flaws = failing(values, settings.quality) or too_few_bits
        unreadable = (too_few_bits or failing(values, settings.identity.probe_quality)) if flaws else []
        merit = values["usable_area"] * float(np.clip(values["focus"] / SHARP_ENOUGH, 0, 1))
        samples.append(Sample(frame, eye, template, values, flaws, unreadable, merit))
    return samples
