"""A frame on its way through a run, and what came of it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...capture.frame import Frame
from ..eye import Eye, Mask
from ..result import Reason, Result
from ..templates.template import Template
from .wire import Draft, template_draft


@dataclass(slots=True, eq=False)
class Outcome:
    """The result is kept as it will be sent, so that the run's own process does little for each frame."""

    frame: Frame  # its pixels are the slot
    slot: int
    header: dict[str, Any]
    captured: float  # on this machine's monotonic clock
    result: dict[str, Any] = field(default_factory=dict)  # empty until it is known
    templates: list[tuple[str, bytes, bytes]] = field(default_factory=list)  # version, code, mask
    masks: list[tuple[int, int, int, bytes]] | None = None  # left, top, width, pixels; None if nobody wanted them

    def template_drafts(self) -> list[Draft]:
        return [template_draft(self.result, index, *template) for index, template in enumerate(self.templates)]

    def mask(self) -> np.ndarray:
        whole = np.zeros(self.frame.pixels.shape, np.uint8)
        for part in self._masks():
            np.maximum(whole[part.box], part.pixels, out=whole[part.box])
        return whole

    def to_result(self) -> Result:
        """Needs the masks."""
        if not self.result["eyes"]:
            return Result.rejected(self.frame, Reason(self.result["reason"]))
        eyes = zip(self.result["eyes"], self._masks(), strict=True)
        return Result.accepted(
            self.frame,
            tuple(replace(Eye.from_map(fields, mask.pixels), mask=mask) for fields, mask in eyes),
            tuple(Template.from_bytes(*template) for template in self.templates),
        )

    def _masks(self) -> list[Mask]:
        return [
            Mask(left, top, np.frombuffer(pixels, np.uint8).reshape(-1, width).copy())
            for left, top, width, pixels in self.masks or ()
        ]


def flatten(result: Result, with_masks: bool) -> tuple[Any, ...]:
    """The `result`, `templates` and `masks` of an Outcome."""
    templates = [(template.version, template.code.tobytes(), template.mask.tobytes()) for template in result.templates]
    masks = ((eye.mask.left, eye.mask.top, eye.mask.pixels.shape[1], eye.mask.pixels.tobytes()) for eye in result.eyes)
    return result.to_map(), templates, list(masks) if with_masks or not result.eyes else None
