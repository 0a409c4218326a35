"""Why an attempt got no eye that it could use, in words that name the metric."""

from collections import Counter

from ...configs.quality import QualityLimits
from ...pipeline.result import Result

ADVICE = {
    "usable_area": "lids, lashes or reflections hide the iris",
    "iris_sclera_contrast": "the iris's outer edge is faint",
    "iris_pupil_contrast": "the pupil is hard to tell from the iris; use near-infrared light",
    "grey_utilisation": "the picture is too dark or too bright",
    "iris_radius": "the eye is too far or too near",
    "dilation": "the pupil is too wide or too narrow; change the room's light",
    "concentricity": "the eye is not looking at the camera",
    "margin": "the iris is at the edge of the picture",
    "focus": "the iris is blurred",
    "openness": "the eye is not open enough",
}


class Shortfall:
    def __init__(self, limits: QualityLimits) -> None:
        self._limits = limits
        self._eyes = 0
        self._failures = Counter[str]()
        self._nearest: dict[str, float] = {}
        self._rejections = Counter[str]()

    def note_frame(self, result: Result) -> None:
        if result.reason:
            self._rejections[result.reason.value] += 1

    def note_eye(self, values: dict[str, float], failed: list[str]) -> None:
        self._eyes += 1
        self._failures.update(failed)
        for name in failed:
            middle = sum(getattr(self._limits, name)) / 2
            self._nearest[name] = min(
                self._nearest.get(name, values[name]), values[name], key=lambda v: abs(v - middle)
            )

    def describe(self) -> str | None:
        """None if every eye that was seen passed."""
        if not self._eyes:
            return "no eye was found" + "".join(f" ({reason})" for reason, _ in self._rejections.most_common(1))
        worst = self._failures.most_common(3)
        return "; ".join(self._failure(name, count) for name, count in worst if 2 * count >= worst[0][1]) or None

    def _failure(self, name: str, count: int) -> str:
        least, greatest = getattr(self._limits, name)
        return (
            f"{name} failed in {count} of {self._eyes} frames "
            f"(nearest {self._nearest[name]:.3g}, needs {least:g} to {greatest:g}): {ADVICE[name]}"
        )
