"""A frame on its way through a run, and what came of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from ...capture.frame import Frame
from ..eye import Eye, Mask
from ..result import Reason, Result
from ..templates.template import Template
from .wire import Draft, template_draft

_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda number: number.item())  # numpy's scalars


class Finding(NamedTuple):
    """A result as it will be sent, so that the run's own process need not take it apart."""

    packed: bytes  # its map, in msgpack
    reason: str | None
    eye_count: int
    templates: list[tuple[dict[str, Any], tuple[bytes, ...]]]  # each one's map, code and mask
    masks: list[tuple[int, int, int, bytes]] | None  # left, top, width, pixels; None if nobody wanted them

    @classmethod
    def of(cls, result: Result, with_masks: bool) -> Self:
        fields = result.to_map()
        templates = [template_draft(fields, *numbered)[1:3] for numbered in enumerate(result.templates)]
        parts = (eye.mask for eye in result.eyes)
        masks = [(part.left, part.top, part.pixels.shape[1], part.pixels.tobytes()) for part in parts if with_masks]
        known = masks if with_masks or not result.eyes else None
        return cls(_ENCODER.encode(fields), fields["reason"], len(result.eyes), templates, known)


PENDING = Finding(b"", None, 0, [], None)


@dataclass(eq=False)
class Outcome:
    frame: Frame  # its pixels are the slot
    slot: int
    header: dict[str, Any]
    captured: float  # on this machine's monotonic clock
    finding: Finding = PENDING

    @cached_property
    def result(self) -> dict[str, Any]:
        return msgspec.msgpack.decode(self.finding.packed)

    def result_draft(self) -> Draft:
        return Draft("result", {}, packed=self.finding.packed)

    def template_drafts(self) -> list[Draft]:
        return [Draft("template", *template) for template in self.finding.templates]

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
            tuple(Template.from_bytes(fields["version"], *buffers) for fields, buffers in self.finding.templates),
        )

    def _masks(self) -> list[Mask]:
        return [
            Mask(left, top, np.frombuffer(pixels, np.uint8).reshape(-1, width).copy())
            for left, top, width, pixels in self.finding.masks or ()
        ]
