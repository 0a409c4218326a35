"""What every kind of source offers."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

from .frame import Frame


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # safe to show and to store: no password
    frames: Generator[Frame]  # closing it releases the device or file
    live: bool = False  # frames arrive whether or not anyone keeps up
    reconnects: bool = False  # a camera or network stream: when it fails or freezes, opening it again may help
    length: int | None = None  # frames expected, where that is known
    details: dict[str, Any] = field(default_factory=dict)  # orientation, and camera settings as read back
    warnings: list[str] = field(default_factory=list)  # for the user; reading may add more
