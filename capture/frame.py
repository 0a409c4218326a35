"""One picture from a source."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Side = Literal["left", "right"]


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    pixels: np.ndarray  # upright, full-range grey with the camera's own values: uint8, or uint16 above 8 bits
    bits: int = 8
    source: str = ""
    number: int = 0
    time: float = 0.0  # seconds on the source's clock
    time_source: str = "none"
    reset: bool = True  # unrelated to the frame before it, so the gate forgets what it tracked
    side: Side | None = None
    fault: str | None = None  # why the picture could not be read; `pixels` is then a placeholder
    colour: bool = False  # made grey from a colourful picture, so probably not near-infrared

    def grey(self) -> np.ndarray:
        """The 8-bit picture that algorithms see."""
        if self.pixels.dtype == np.uint8:
            return self.pixels
        return np.minimum(self.pixels >> (self.bits - 8), 255).astype(np.uint8)
