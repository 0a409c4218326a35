"""The one result that each frame gets: eyes, or a reason."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np

from ..capture.frame import Frame
from .eye import Eye
from .templates.template import Template


class Reason(StrEnum):
    NO_IRIS = "no_iris"
    EYE_CLOSED = "eye_closed"
    TOO_DARK = "too_dark"
    NOT_CONVERGED = "not_converged"
    UNREADABLE = "unreadable"
    WORKER_CRASHED = "worker_crashed"


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    source: str
    frame: int
    time: float
    time_source: str
    width: int
    height: int
    reason: Reason | None = None
    detail: str | None = None  # the cause in words, for a picture that could not be read
    eyes: tuple[Eye, ...] = ()  # left to right
    templates: tuple[Template, ...] = ()  # one for each eye, unless the encoder is "none"

    @classmethod
    def accepted(cls, frame: Frame, eyes: tuple[Eye, ...], templates: tuple[Template, ...]) -> Self:
        return cls(*_origin(frame), eyes=eyes, templates=templates)

    @classmethod
    def rejected(cls, frame: Frame, reason: Reason) -> Self:
        return cls(*_origin(frame), reason=reason, detail=frame.fault)

    def to_map(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "frame": self.frame,
            "time": self.time,
            "time_source": self.time_source,
            "width": self.width,
            "height": self.height,
            "reason": self.reason and self.reason.value,
            "detail": self.detail,
            "eyes": [eye.to_map() for eye in self.eyes],
        }

    def mask(self) -> np.ndarray:
        """An image of the frame's size: 255 usable iris, 128 iris under a lash, shadow or reflection, else 0."""
        mask = np.zeros((self.height, self.width), np.uint8)
        for eye in self.eyes:
            np.maximum(mask[eye.mask.box], eye.mask.pixels, out=mask[eye.mask.box])
        return mask


def _origin(frame: Frame) -> tuple[str, int, float, str, int, int]:
    height, width = frame.pixels.shape
    return frame.source, frame.number, frame.time, frame.time_source, width, height
