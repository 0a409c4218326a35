"""What the gate hands to a worker."""

from typing import NamedTuple

from ..result import Reason

SURE = 0.7  # a score that little but an iris reaches


class Detection(NamedTuple):
    """A rough place for an iris, centred on its pupil, in pixels of the frame."""

    x: float
    y: float
    radius: float  # of the iris, good to about a fifth
    score: float = 0.0  # about 0 for a window that barely passed the cascade, 1 for a typical iris
    track: int = 0
    remembered: bool = False  # not seen in this frame: this is where a tracked eye was a moment ago


class Verdict(NamedTuple):
    detections: tuple[Detection, ...] = ()  # best first
    reason: Reason | None = None  # why there are none
