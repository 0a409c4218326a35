"""When frames are given: a part of a source, repeats of it, and the pace of a camera."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace

from ...errors import InputError
from ..frame import Frame

TOLERANCE = 1e-6  # seconds; a frame at exactly --start must not be lost to rounding
LONE_FRAME_STEP = 1 / 30  # seconds between repeats of a single frame


def between(frames: Generator[Frame], start: float, end: float | None) -> Generator[Frame]:
    """Frames keep their numbers and times, so that results line up with the whole source's."""
    origin, elapsed, given = None, 0.0, False
    with closing(frames):
        for frame in frames:
            origin = frame.time if origin is None else origin
            elapsed = frame.time - origin + TOLERANCE
            if end is not None and elapsed >= end:
                break
            if given or elapsed >= start:
                yield frame if given else replace(frame, reset=True)
                given = True
    if not given and start:
        cause = f"the last frame is at {elapsed:.2f} s" if elapsed < start else "no frame lies before --end"
        raise InputError(f"nothing to read from --start {start:g} s: {cause}")


def looped(frames: Generator[Frame], again: Callable[[], Generator[Frame]], passes: int) -> Generator[Frame]:
    """Numbers and times keep rising from one pass to the next."""
    last, step = None, LONE_FRAME_STEP
    for index in range(passes):
        numbers, seconds = 0, 0.0
        with closing(again() if index else frames) as current:
            for position, frame in enumerate(current):
                if last is not None and position == 0:
                    numbers, seconds = last.number + 1 - frame.number, last.time + step - frame.time
                elif last is not None and frame.time + seconds > last.time:
                    step = frame.time + seconds - last.time
                last = replace(frame, number=frame.number + numbers, time=frame.time + seconds)
                yield last


def paced(frames: Generator[Frame]) -> Generator[Frame]:
    """Each frame no sooner than its time. Lateness does not add up, and a clock that steps back costs no wait."""
    due, last = time.monotonic(), None
    with closing(frames):
        for frame in frames:
            due += 0 if last is None else max(0.0, frame.time - last)
            last = frame.time
            time.sleep(max(0.0, due - time.monotonic()))
            yield frame
