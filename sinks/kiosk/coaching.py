"""The one instruction on the person's screen."""

from collections import Counter, deque
from typing import Literal

from ...configs.quality import QualityLimits
from ...pipeline.result import Reason, Result
from ..enrollment.samples import Sample

Instruction = Literal["look", "closer", "back", "centre", "open", "straight", "still"]

STEADY_SECONDS = 0.6  # the instruction is the commonest of this long, so that a blink does not change it
FILLS_FRAME = 0.9  # of the frame's shorter side: an iris this wide is too near
OFF_FOCUS = 1.06  # the change in the iris's size, from where it was sharp, that explains a blur
LEARNING_RATE = 0.05


class Coach:
    def __init__(self, limits: QualityLimits) -> None:
        self._limits = limits
        self._recent: deque[tuple[float, Instruction]] = deque(maxlen=1000)
        # Irises differ little in size, so with a fixed lens their radius tells the distance that is in focus.
        self._sharp_radius: float | None = None

    def instruct(self, result: Result, samples: list[Sample]) -> Instruction:
        self._recent.append((result.time, self._for_frame(result, samples)))
        while abs(result.time - self._recent[0][0]) > STEADY_SECONDS:
            self._recent.popleft()
        said = Counter[Instruction](instruction for _, instruction in self._recent)
        if result.reason is Reason.TOO_DARK or said["still"]:  # some emitters light only every other frame
            said["look"] //= 2
        return said.most_common(1)[0][0]

    def _for_frame(self, result: Result, samples: list[Sample]) -> Instruction:
        if not samples:
            return "open" if result.reason is Reason.EYE_CLOSED else "look"
        sample = min(samples, key=lambda one: one.rank)
        radius, flaws = sample.values["iris_radius"], sample.flaws
        sharp = self._sharp_radius or radius
        if not flaws:
            self._sharp_radius = sharp + LEARNING_RATE * (radius - sharp)
            return "still" if sample.ample else "open"
        least, greatest = self._limits.iris_radius
        if radius < least or ("focus" in flaws and radius < sharp / OFF_FOCUS):
            return "closer"
        if radius > min(greatest, FILLS_FRAME * min(result.width, result.height) / 2) or (
            "focus" in flaws and radius > sharp * OFF_FOCUS
        ):
            return "back"
        if "margin" in flaws or ("usable_area" in flaws and not sample.values["margin"]):
            return "centre"
        if "openness" in flaws or "usable_area" in flaws:
            return "open"
        return "straight" if "concentricity" in flaws else "still"
