"""The column of times in a table, as eye trackers and spreadsheets save it."""

import csv
import re
from datetime import UTC, datetime
from itertools import zip_longest

import numpy as np

from ...errors import InputError

TIME_NAME = re.compile(r"time|stamp|zeit|(?<![a-z])(t|ts|seconds)(?![a-z])")
UNIT_NAMES = {
    "ns": "ns|nsec|nanos(econds?)?",
    "us": "us|μs|usec|micros(econds?)?",
    "ms": "ms|msec|millis(econds?)?|format v2",  # the last is the heading that mkvextract writes
    "s": "s|secs?|seconds?",
}
UNIT_LENGTH = 4  # as in "[ms]"; a longer cell is a name
CLOCK_TIME = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:\.\d*)?)")
SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")  # such as #DIV/0!: a cell, not a comment

Row = tuple[int, list[str]]  # its line number, and its cells


def read_time_column(text: str, wanted: str | None) -> tuple[np.ndarray, str | None]:
    """The times, and their unit where the table states it."""
    heading, body = _split(_rows(text))
    column = _choose(heading, body, wanted)
    values = np.array([_time_at(row, column) for row in body])
    if ":" in body[0][1][column]:
        return values, "s"
    return values, _unit(heading[column]) if column < len(heading) else None


def _rows(text: str) -> list[Row]:
    lines = text.splitlines()
    data = [line.strip(" ") for line in lines if re.search(r"\d", line) and not line.startswith("#")]
    sample = data[len(data) // 2] if data else ""
    delimiter = next((mark for mark in "\t;," if mark in sample), " " if re.search(r"\d +\d[\d.]*$", sample) else ";")
    # One column with decimal commas looks like two, but for its heading.
    if delimiter == "," and re.fullmatch(r"-?\d+,\d+", sample) and not any(re.search(r"\D,", line) for line in lines):
        delimiter = ";" if re.search(r"[^\W\d]", text) else delimiter
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from error
    return [row for row in rows if any(row[1])]


def _split(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The heading and the data. Above the heading there may be a title, and below it a row of units."""
    data = [index for index, (_, cells) in enumerate(rows) if not _is_heading(cells)]
    if not data:
        raise InputError("holds no times")
    above = [index for index in range(data[len(data) // 2]) if _is_heading(rows[index][1])]
    naming_time = [index for index in above if TIME_NAME.search(_plain(" ".join(rows[index][1])))]
    start = next(index for index in data if index > max(naming_time, default=-1))
    heading = rows[start - 1][1] if start else []
    if start - 2 in naming_time and all(len(unit) <= UNIT_LENGTH for unit in heading) and start - 1 not in naming_time:
        heading = [f"{name} {unit}".strip() for name, unit in zip_longest(rows[start - 2][1], heading, fillvalue="")]
    return heading, [row for row in rows[start:] if not _is_comment(row[1])]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not SPREADSHEET_ERROR.fullmatch(cells[0])


def _is_heading(cells: list[str]) -> bool:
    return _is_comment(cells) or all(_number(cell) is None for cell in cells)


def _choose(heading: list[str], body: list[Row], wanted: str | None) -> int:
    names = [_plain(name) for name in heading]
    filled = sorted({index for _, cells in body for index, cell in enumerate(cells) if cell})
    if wanted is None:
        fitting = [index for index, name in enumerate(names) if TIME_NAME.search(name) and index in filled]
        fitting = filled if len(filled) == 1 else fitting
    else:
        fitting = [index for index, name in enumerate(names) if name == _plain(wanted)]
        fitting = fitting or [index for index in filled if str(index + 1) == wanted]
    if len(fitting) == 1:
        return fitting[0]
    choices = ", ".join(repr(heading[index]) if index < len(heading) else str(index + 1) for index in filled)
    problem = "cannot tell which column holds the times" if wanted is None else f"has no single column {wanted!r}"
    raise InputError(f"{problem}; give --timestamps-column, one of {choices}")


def _time_at(row: Row, column: int) -> float:
    line, cells = row
    cell = cells[column] if column < len(cells) else ""
    if (value := _number(cell)) is None:
        raise InputError(f"line {line}: {cell!r} is not a time such as 1234.5, 0:20:34.5 or 2027-01-04 21:26:10.5")
    return value


def _number(cell: str) -> float | None:
    cell = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if clock := CLOCK_TIME.fullmatch(cell):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3])
    try:
        if ":" not in cell:
            return float(cell)
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        return None


def _unit(name: str) -> str | None:
    words = _plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return next(
        (unit for unit, names in UNIT_NAMES.items() if re.search(rf"(?<![a-z])({names})(?![a-z])", words)), None
    )


def _plain(name: str) -> str:
    return name.strip("# ").casefold()
