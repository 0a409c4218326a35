"""The recent course of each pupil's size, and of the frames that had no eye."""

from collections import deque
from typing import Any, NamedTuple

WINDOW_SECONDS = 12.0
POINTS = 600  # in a window: about as many as a chart can show
MAX_POINTS = 4 * POINTS  # changes are kept however close they come, up to this


class Point(NamedTuple):
    time: float
    reason: str | None
    diameters: tuple[float | None, float | None]  # of the pupil on the picture's left, and on its right


class Trace:
    def __init__(self) -> None:
        self.points: deque[Point] = deque(maxlen=MAX_POINTS)
        self._right_track: int | None = None

    def places(self, eyes: list[dict[str, Any]]) -> list[int]:
        """0 or 1 for each eye. One of a pair keeps its place while the other is shut."""
        return [int(eyes[0]["track"] == self._right_track)] if len(eyes) == 1 else list(range(len(eyes)))

    def add(self, result: dict[str, Any]) -> None:
        time, reason, eyes = result["time"], result["reason"], result["eyes"]
        if len(eyes) == 2 and eyes[0]["track"] != eyes[1]["track"]:
            self._right_track = eyes[1]["track"]
        if self.points:
            last = self.points[-1]
            if time < last.time:
                self.points.clear()
            elif time - last.time < WINDOW_SECONDS / POINTS and reason == last.reason:
                return
        sizes = {
            place: round(2 * eye["pupil"]["radius"], 2) for place, eye in zip(self.places(eyes), eyes, strict=True)
        }
        self.points.append(Point(round(time, 4), reason, (sizes.get(0), sizes.get(1))))
        while self.points[0].time < time - WINDOW_SECONDS:
            self.points.popleft()
