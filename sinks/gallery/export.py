"""A gallery as lines of JSON: a heading, one line for each eye, and a closing line with a digest."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from ...capture.formats.outputs import open_output
from ...errors import InputError
from ...pipeline.templates.open_iris_format import VERSION as OPEN_IRIS_VERSION
from ...pipeline.templates.open_iris_format import to_serialised
from . import tables
from .database import Database
from .entries import EyeEntry
from .records import EyeRecord

FORMAT = "irisgate-gallery"
FORMAT_VERSION = 1
MAX_LINE_BYTES = 1 << 20


class Heading(msgspec.Struct):
    format: Literal["irisgate-gallery"]
    version: int
    eyes: int | None = None  # so that a file that was cut off is noticed


class Line(EyeRecord, kw_only=True):
    id: str


def export_gallery(database: Database, path: Path, as_open_iris: bool, overwrite: bool) -> int:
    """Returns the number of eyes."""
    if path.exists() and path.samefile(database.path):
        raise InputError(f"{path} is the gallery itself; export to another file")
    with database.transaction():
        if as_open_iris and (version := tables.template_version(database)) not in (None, OPEN_IRIS_VERSION):
            raise InputError(f"open-iris cannot read {version} templates; enroll with --encoder open-iris")
        with open_output(path, overwrite) as file:
            count = database.value("SELECT count(*) FROM eyes")
            file.writelines(
                line + b"\n" for line in (_open_iris_lines(database) if as_open_iris else _own_lines(database, count))
            )
    return count


def _own_lines(database: Database, count: int) -> Iterator[bytes]:
    yield msgspec.json.encode(Heading(FORMAT, FORMAT_VERSION, count))
    digest = hashlib.sha256()
    for person, entry in tables.read_entries(database):
        line = msgspec.json.encode(Line.of(entry, id=person))
        digest.update(line)
        yield line
    yield _closing(digest.hexdigest())


def _open_iris_lines(database: Database) -> Iterator[bytes]:
    """A line for each template: open-iris's own keys, with `id` and `side` beside them."""
    for person, entry in tables.read_entries(database):
        for template in entry.templates:
            yield msgspec.json.encode({"id": person, "side": entry.side, **to_serialised(template)})


def is_export(path: Path) -> bool:
    with path.open("rb") as file:
        return f'"{FORMAT}"'.encode() in file.readline(1024)


def is_untouched(path: Path) -> bool:
    """Whether the eyes are as a gallery wrote them, and so have been compared with each other already."""
    digest = hashlib.sha256()
    for index, (_, line) in enumerate(_lines(path)):
        if _is_closing(line):
            return line == _closing(digest.hexdigest())
        if index:
            digest.update(line)
    return False


def read_export(path: Path) -> Iterator[tuple[str, str, EyeEntry]]:
    """Each eye with its place in the file and its ID."""
    heading, count, closed = None, 0, False
    for place, line in _lines(path):
        try:
            if closed:
                raise InputError("text after the closing line; import each export from a file of its own")
            if heading is None:
                heading = msgspec.json.decode(line, type=Heading)
                if heading.version > FORMAT_VERSION:
                    raise InputError(f"this is an export of format {heading.version}; upgrade irisgate to read it")
            elif not (closed := _is_closing(line)):
                record, count = msgspec.json.decode(line, type=Line), count + 1
                yield place, record.id, record.entry()
        except (msgspec.DecodeError, UnicodeError, RecursionError, InputError) as error:
            raise InputError(f"{place}: {error}") from error
    if heading and heading.eyes and count < heading.eyes and not closed:
        raise InputError(f"{path} is cut off: it holds {count} of its {heading.eyes} eyes")


def _lines(path: Path) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise InputError(f"{path}, line {number}: longer than the limit of {MAX_LINE_BYTES} bytes")
            if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield f"{path}, line {number}", line


def _closing(digest: str) -> bytes:
    return msgspec.json.encode({"sha256": digest})


def _is_closing(line: bytes) -> bool:
    return b'"sha256"' in line[:16]
