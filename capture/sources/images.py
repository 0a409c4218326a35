"""Still images and ISO records, alone or in folders."""

import os
import re
import unicodedata
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ...configs.source import SourceSettings
from ...errors import InputError
from ..formats.iso_record import MAGIC, read_representations
from ..formats.picture import count_pages, decode_pages
from ..frame import Frame
from ..pixels import frame_from_array, oriented, unreadable
from ..source import Source
from .depth import CONTAINER_BITS, FILE_LOOKAHEAD, with_steady_depth
from .names import source_name

SUFFIX = re.compile(r"\.(png|bmp|dib|jpe?g|jfif|tiff?|p[gpn]m|jp[2cfx]|j2[kc]|webp|gif|iso|iso20[01][15]|iir)", re.I)
# What file managers, archivers and network drives leave beside pictures: thumbnails, resource forks, deleted files.
CLUTTER_FOLDERS = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")
RESOURCE_FORK = "._"
STILLS_RATE = 30.0  # frames a second, so that --start, --end and --realtime mean something for stills


def list_images(folder: Path, recursive: bool = False, wanted: Callable[[Path], bool] | None = None) -> list[Path]:
    """In natural order: eye2.png comes before eye10.png. `wanted` picks other files than stills."""
    found, folders, seen = [], [folder], set()
    for parent in folders:
        if parent.resolve() in seen:  # a link that leads back
            continue
        seen.add(parent.resolve())
        for entry in sorted(os.scandir(parent), key=lambda entry: (entry.is_symlink(), entry.name)):
            if not entry.is_dir():
                if not entry.name.startswith(RESOURCE_FORK) and (wanted or is_still)(parent / entry.name):
                    found.append(parent / entry.name)
            elif recursive and not entry.name.startswith(CLUTTER_FOLDERS):
                folders.append(parent / entry.name)
    return sorted(found, key=_natural_order)


def is_still(path: Path) -> bool:
    """Images are known by their suffix. ISO records have no customary one, so they are also known by their start."""
    if SUFFIX.fullmatch(path.suffix):
        return True
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return _is_iso_record(file)


def read_image(path: Path, settings: SourceSettings | None = None) -> Frame:
    """The file's first picture. A bad file gives a Frame with a `fault`."""
    with closing(read_pictures(path, settings)) as pictures:
        return next(pictures)


def read_pictures(path: Path, settings: SourceSettings | None = None) -> Generator[Frame]:
    """Every page of a TIFF, and every eye of an ISO record. The last has a `fault` if the file is bad."""
    settings = settings or SourceSettings()
    for frame in _pictures_or_fault(path, settings.bits):
        yield oriented(frame, settings)


def open_folder(folder: Path, settings: SourceSettings) -> Source:
    paths = list_images(folder)
    if not paths:
        nested = any(entry.is_dir() for entry in folder.iterdir())
        raise InputError(f"{source_name(folder)} holds no images{'; subfolders are not read' if nested else ''}")
    pictures = (frame for path in paths for frame in _pictures_or_fault(path, settings.bits))
    length = sum(map(_count_pictures, paths)) if settings.timestamps else len(paths)
    return Source(source_name(folder), _in_sequence(pictures, settings), length=length)


def open_still(path: Path, settings: SourceSettings) -> Source:
    """One file. Its pages are read as a clip, with one bit depth and with tracking; a record's eyes are unrelated."""
    name, warnings = source_name(path), []

    def pictures() -> Generator[Frame]:
        try:
            yield from _pictures(path, settings.bits, as_clip=True)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    frames = _in_sequence(pictures(), settings)
    if settings.bits is None:
        frames = with_steady_depth(frames, warnings, FILE_LOOKAHEAD)
    return Source(name, frames, length=_count_pictures(path), warnings=warnings)


def _pictures_or_fault(path: Path, bits: int | None) -> Generator[Frame]:
    number = -1
    try:
        for number, frame in enumerate(_pictures(path, bits)):
            yield replace(frame, number=number)
    except InputError as error:
        yield replace(unreadable(str(error)), source=source_name(path), number=number + 1)


def _pictures(path: Path, bits: int | None, as_clip: bool = False) -> Generator[Frame]:
    name = source_name(path)
    with _open(path) as file:
        if _is_iso_record(file):
            for representation in read_representations(file):
                yield replace(representation.frame(bits), source=name)
        else:
            for page, image in enumerate(decode_pages(file)):
                frame = frame_from_array(image, bits or (CONTAINER_BITS if as_clip else None))
                yield replace(frame, source=name, reset=not (as_clip and page))


def _count_pictures(path: Path) -> int:
    try:
        with _open(path) as file:
            return sum(1 for _ in read_representations(file)) if _is_iso_record(file) else count_pages(file)
    except InputError:
        return 1  # the frame that carries the fault


def _open(path: Path) -> BinaryIO:
    try:
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        return path.open("rb")
    except OSError as error:
        raise InputError(error.strerror) from error


def _is_iso_record(file: BinaryIO) -> bool:
    start = file.read(len(MAGIC))
    file.seek(0)
    return start == MAGIC


def _in_sequence(pictures: Generator[Frame], settings: SourceSettings) -> Generator[Frame]:
    with closing(pictures):
        for number, frame in enumerate(pictures):
            yield replace(frame, number=number, time=number / (settings.rate or STILLS_RATE), time_source="nominal")


def _natural_order(path: Path) -> tuple[list[list[str | int]], str]:
    def pieces(name: str) -> list[str | int]:
        split = re.split(r"(\d+)", unicodedata.normalize("NFC", name).casefold())
        return [int(piece) if index % 2 else piece for index, piece in enumerate(split)]

    return [pieces(name) for name in (*path.parent.parts, path.stem)], path.name
