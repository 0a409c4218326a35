"""The files that `run` writes: results as JSON lines or CSV, and templates."""

import csv
import io
from pathlib import Path
from typing import Any

from ..capture.formats.line_file import LineFile
from ..capture.formats.outputs import spreadsheet_text
from ..pipeline.quality.metrics import Quality
from ..pipeline.stream.outcome import Outcome
from ..pipeline.stream.outlet import Outlet
from ..pipeline.stream.wire import template_line

FLUSH_SECONDS = 0.03
FRAME_COLUMNS = ("source", "frame", "time", "time_source", "width", "height", "reason", "detail")
EYE_COLUMNS = ("track", "side", "openness", "confidence")
ELLIPSE = ("x", "y", "radius", "semi_major", "semi_minor", "angle")
# The quality's `iris_radius` is the column of that name already.
QUALITY_COLUMNS = tuple(name for name in Quality._fields if name != "iris_radius")
COLUMNS = (
    *FRAME_COLUMNS,
    "eye",
    *EYE_COLUMNS,
    *(f"{boundary}_{name}" for boundary in ("pupil", "iris") for name in ELLIPSE),
    *QUALITY_COLUMNS,
)


class JsonResults(Outlet):
    def __init__(self, path: Path, overwrite: bool) -> None:
        self.file = LineFile(path, overwrite)
        self._flushed = 0.0

    def send(self, outcome: Outcome) -> None:
        self.file.add_json(outcome.result)

    def service(self, readable: set[object], now: float) -> None:
        if not self.finished:
            self.file.close()
            self.finished = True
        elif now - self._flushed >= FLUSH_SECONDS:
            self._flushed = now
            self.file.flush()

    def end(self, outcome: str, error: str | None) -> None:
        self.finished, self.polling = False, True


class JsonTemplates(JsonResults):
    def send(self, outcome: Outcome) -> None:
        for draft in outcome.template_drafts():
            self.file.add_json(template_line(draft))


class CsvResults(JsonResults):
    """A row for each eye, or one for a frame without any."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        super().__init__(path, overwrite)
        self._add_rows([list(COLUMNS)])

    def send(self, outcome: Outcome) -> None:
        result = outcome.result
        shared = [
            spreadsheet_text(value) if isinstance(value := result[name], str) else value for name in FRAME_COLUMNS
        ]
        rows = [[*shared, index, *_eye_cells(eye)] for index, eye in enumerate(result["eyes"])]
        self._add_rows(rows or [shared + [None] * (len(COLUMNS) - len(shared))])

    def _add_rows(self, rows: list[list[Any]]) -> None:
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        self.file.add(text.getvalue().encode())


def _eye_cells(eye: dict[str, Any]) -> list[Any]:
    return [
        *(eye[name] for name in EYE_COLUMNS),
        *(eye[boundary][name] for boundary in ("pupil", "iris") for name in ELLIPSE),
        *(eye["quality"][name] for name in QUALITY_COLUMNS),
    ]
