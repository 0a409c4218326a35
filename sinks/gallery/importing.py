"""Files of eyes into a gallery: our own exports, and open-iris's serialised templates."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...capture.frame import Side
from ...errors import InputError
from ...pipeline.templates.open_iris_format import from_serialised
from ...pipeline.templates.template import Template
from .admission import Refused
from .entries import EyeEntry
from .export import is_export, is_untouched, read_export
from .gallery import Gallery

SUFFIXES = (".json", ".jsonl")
NOT_SPACE = re.compile(r"\S")


class Label(msgspec.Struct):
    id: str | int | None = None
    side: Side | None = None


class Labelled(NamedTuple):
    place: str
    person: str
    side: Side | None
    template: Template


def files_to_import(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        inside = (
            (file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and not file.name.startswith("."))
            if path.is_dir()
            else None
        )
        found = [path] if inside is None else sorted(inside)
        if not found or not path.exists():
            raise InputError(f"{path}: no such file, or a folder with no {' or '.join(SUFFIXES)} file in it")
        files += found
    return files


def import_files(
    gallery: Gallery,
    files: Sequence[Path],
    person: str | None = None,
    side: Side | None = None,
    replace: bool = False,
    distinct: bool = False,
) -> tuple[int, int]:
    """All or nothing. Returns how many eyes were read and how many were new. `person` and `side` fill in for a file."""
    place, count = None, 0

    def eyes() -> Iterator[tuple[str, EyeEntry]]:
        nonlocal place, count
        for file in files:
            for where, owner, entry in read_export(file) if is_export(file) else _read_open_iris(file, person, side):
                place, count = where, count + 1
                yield owner, entry
                place = None

    distinct = distinct or (len(files) == 1 and is_export(files[0]) and is_untouched(files[0]))
    try:
        added = gallery.enroll_many(eyes(), replace=replace, distinct=distinct)
    except (Refused, InputError) as error:
        error.args = (f"{f'{place}: ' if place else ''}{error}; nothing was imported",)
        raise
    return count, added


def _read_open_iris(path: Path, person: str | None, side: Side | None) -> Iterator[tuple[str, str, EyeEntry]]:
    """Neighbouring templates with one ID and side are one eye. Without an ID, the file's name is the ID."""

    def labelled() -> Iterator[Labelled]:
        for number, fields in enumerate(_json_values(path), 1):
            place = f"{path}, template {number}"
            try:
                label = msgspec.convert(fields, Label)
                template = from_serialised(fields.get("iris_template", fields))
            except (msgspec.ValidationError, InputError) as error:
                raise InputError(f"{place}: neither an irisgate export nor an open-iris template: {error}") from error
            yield Labelled(
                place, (person or path.stem) if label.id is None else str(label.id), label.side or side, template
            )

    for (owner, its_side), group in groupby(labelled(), lambda one: (one.person, one.side)):
        group = list(group)
        yield group[0].place, owner, EyeEntry(tuple(one.template for one in group), its_side)


def _json_values(path: Path) -> Iterator[Any]:
    """One value, a list of them, or one after another as in JSON lines."""
    decoder, end = json.JSONDecoder(), 0
    try:
        text = path.read_text(encoding="utf-8-sig")
        while start := NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            yield from value if isinstance(value, list) else [value]
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from error
    if not end:
        raise InputError(f"{path} is empty")
