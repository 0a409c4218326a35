"""What a method finds in one eye, and the eye as it is reported."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ..capture.frame import Side
from .quality.metrics import Quality

CONTOUR_POINTS = 64
# Geometry is rounded as it is made, so that an eye read back from a result gives the very same template.
DECIMALS = 2

USABLE = 255
OCCLUDED = 128  # iris under a lash, shadow or reflection


@dataclass(frozen=True, slots=True, eq=False)
class Boundary:
    """The edge of the pupil or of the iris: its best ellipse, and the contour itself."""

    x: float
    y: float
    semi_major: float
    semi_minor: float
    angle: float  # of the major axis: degrees from the x axis towards the y axis, 0 to 180
    contour: np.ndarray  # (CONTOUR_POINTS, 2) x and y, evenly spaced from 3 o'clock, clockwise on screen
    radius: float = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", round((self.semi_major + self.semi_minor) / 2, DECIMALS + 1))

    def to_map(self) -> dict[str, Any]:
        return {
            "x": self.x,
            "y": self.y,
            "radius": self.radius,
            "semi_major": self.semi_major,
            "semi_minor": self.semi_minor,
            "angle": self.angle,
            "contour": self.contour.tolist(),
        }

    @classmethod
    def from_map(cls, fields: dict[str, Any]) -> Self:
        ellipse = (fields[key] for key in ("x", "y", "semi_major", "semi_minor", "angle"))
        return cls(*ellipse, contour=np.array(fields["contour"], float).reshape(CONTOUR_POINTS, 2))


@dataclass(frozen=True, slots=True, eq=False)
class Eyelids:
    """Each lid's edge as (n, 2) points from left to right across the iris; None where it is clear of the iris."""

    upper: np.ndarray | None = None
    lower: np.ndarray | None = None

    def to_map(self) -> dict[str, Any]:
        lids = {"upper": self.upper, "lower": self.lower}
        return {name: None if lid is None else lid.round(DECIMALS).tolist() for name, lid in lids.items()}

    @classmethod
    def from_map(cls, fields: dict[str, Any]) -> Self:
        return cls(*(None if fields[name] is None else np.array(fields[name], float) for name in ("upper", "lower")))


@dataclass(frozen=True, slots=True, eq=False)
class Mask:
    """The part of the frame's mask that holds one iris: USABLE, OCCLUDED or 0. It lies wholly inside the frame."""

    left: int
    top: int
    pixels: np.ndarray

    @property
    def box(self) -> tuple[slice, slice]:
        height, width = self.pixels.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)


@dataclass(frozen=True, slots=True, eq=False)
class Segmentation:
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    mask: Mask
    confidence: float  # 0 to 1


@dataclass(frozen=True, slots=True, eq=False)
class Eye(Segmentation):
    openness: float  # share of the iris's height between the lids, 0 to 1
    quality: Quality
    track: int
    side: Side | None  # the person's own left or right

    def to_map(self) -> dict[str, Any]:
        return {
            "pupil": self.pupil.to_map(),
            "iris": self.iris.to_map(),
            "eyelids": self.eyelids.to_map(),
            "openness": self.openness,
            "confidence": self.confidence,
            "quality": self.quality._asdict(),
            "track": self.track,
            "side": self.side,
        }

    @classmethod
    def from_map(cls, fields: dict[str, Any], frame_mask: np.ndarray) -> Self:
        return cls(
            Boundary.from_map(fields["pupil"]),
            Boundary.from_map(fields["iris"]),
            Eyelids.from_map(fields["eyelids"]),
            Mask(0, 0, frame_mask),
            fields["confidence"],
            fields["openness"],
            Quality(*(fields["quality"][name] for name in Quality._fields)),
            fields["track"],
            fields["side"],
        )
