"""`--timestamps`: each frame's true time, from the file that an eye tracker saves beside its video."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...configs.source import SourceSettings
from ...errors import InputError
from ..frame import Frame
from ..source import Source
from .names import source_name
from .timestamp_table import read_time_column

UNITS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
LONGEST_PLAIN_STEP = 2.0  # seconds; frames further apart than this suggest that the unit is smaller


def with_timestamps(frames: Generator[Frame], source: Source, settings: SourceSettings) -> Generator[Frame]:
    """The counts are compared before the first frame where the source knows its own, and else as it ends."""
    path = Path(settings.timestamps or "")
    name, times = source_name(path), read_timestamps(path, settings)

    def mismatch(count: int | str) -> InputError:
        return InputError(f"{name} holds {len(times)} times, but {source.name} has {count} frames")

    if source.length not in (None, len(times)):
        raise mismatch(source.length)
    if (stalls := np.flatnonzero(np.diff(times) <= 0)).size:
        source.warnings.append(f"{name}: time does not rise at {stalls.size} frames, first at frame {stalls[0] + 1}")

    def timed() -> Generator[Frame]:
        count = 0
        with closing(frames):
            for count, frame in enumerate(frames, 1):
                if count > len(times):
                    raise mismatch("more")
                yield replace(frame, time=float(times[count - 1]), time_source="timestamps")
        if count < len(times):
            raise mismatch(count)

    return timed()


def read_timestamps(path: Path, settings: SourceSettings) -> np.ndarray:
    """In seconds."""
    try:
        if path.suffix.lower() == ".npy":
            values, unit = _read_array(path), None
        else:
            values, unit = read_time_column(path.read_text(encoding="utf-8-sig"), settings.timestamps_column)
        return _in_seconds(values, settings.timestamps_unit or unit)
    except OSError as error:
        cause = error.strerror
    except UnicodeDecodeError:
        cause = "not UTF-8 text; save it as CSV UTF-8, or give a .npy file"
    except InputError as error:
        cause = str(error)
    raise InputError(f"{source_name(path)}: {cause}")


def _read_array(path: Path) -> np.ndarray:
    try:
        # Mapped, so that a header that claims terabytes allocates nothing.
        values = np.atleast_1d(np.lib.format.open_memmap(path, mode="r").squeeze())
    except (ValueError, SyntaxError) as error:
        raise InputError("not a whole .npy array of numbers") from error
    if values.ndim != 1 or values.dtype.kind not in "uif":
        raise InputError(f"holds {values.dtype} in the shape {values.shape}, where one number a frame is needed")
    return np.array(values, float)


def _in_seconds(values: np.ndarray, unit: str | None) -> np.ndarray:
    if (missing := np.flatnonzero(~np.isfinite(values))).size:
        raise InputError(f"the time of frame {missing[0]} is {values[missing[0]]}")
    if len(values) > 1:
        step = float(np.median(np.diff(values)))
        if step <= 0:
            raise InputError("most of its times do not rise; a spreadsheet may have rounded or sorted them")
        if unit is None and step > LONGEST_PLAIN_STEP:
            raise InputError(f"its times are {step:g} apart, in no stated unit; give --timestamps-unit s, ms, us or ns")
    return values / UNITS_A_SECOND[unit or "s"]
