"""What a camera really does, as against what it was asked: its settings and its clock."""

import math
import time
from typing import Any

from ...configs.source import SourceSettings

TOLERANCE = 0.01  # 29.97 frames a second will do for 30


def ignored_settings(name: str, settings: SourceSettings, actual: dict[str, Any]) -> list[str]:
    """A warning for each setting that the camera did not take. None in `actual` stands for a missing control."""
    warnings = []
    for setting, value in actual.items():
        asked = getattr(settings, setting)
        if asked is None or asked == value:
            continue
        if value is None:
            warnings.append(f"{name} ignored {setting} = {_shown(asked)}: it has no such control")
        elif not (isinstance(value, float) and math.isclose(asked, value, rel_tol=TOLERANCE)):
            warnings.append(f"{name} ignored {setting} = {_shown(asked)} and uses {_shown(value)}")
    return warnings


class CameraClock:
    """The camera's own times while they rise. Where they are zero, repeat or step back, the host's clock carries on."""

    def __init__(self) -> None:
        self._last = 0.0
        self._host_offset = 0.0

    def time_of(self, stated: float) -> tuple[float, str]:
        now = time.monotonic()
        if stated > self._last:
            self._last, self._host_offset = stated, stated - now
            return stated, "camera"
        self._last = now + self._host_offset
        return self._last, "host"


def _shown(value: float | str) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
