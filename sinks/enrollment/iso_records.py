"""The best frame of a capture as an ISO record."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...capture.formats.iso_export import make_iso_record
from ...capture.formats.outputs import open_output, refuse_existing
from ...configs.source import IsoForm
from ...errors import InputError, IrisgateError
from .enrollment import Capture


def record_paths(path: Path, captures: Sequence[Capture], overwrite: bool, gallery_file: Path) -> list[Path]:
    """Two eyes get NAME-left and NAME-right. Call it before they are stored, so that a bad name stores nothing."""
    paths = [path] if len(captures) == 1 else [path.with_stem(f"{path.stem}-{one.entry.side}") for one in captures]
    for each in paths:
        both_exist = each.exists() and gallery_file.exists()
        if each.samefile(gallery_file) if both_exist else each.resolve() == gallery_file.resolve():
            raise InputError(f"{each} is the gallery; give the record another name")
        if not overwrite or each.is_dir():
            refuse_existing(each)
        folder = next(parent for parent in each.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(each if each.exists() else folder, os.W_OK)):
            raise InputError(f"cannot write {each}: {folder} is not a folder that it can be written in")
    return paths


def write_record(path: Path, capture: Capture, form: IsoForm, overwrite: bool = False) -> None:
    eye, side, quality = capture.best.eye, capture.entry.side, capture.best.merit
    lids = eye.eyelids.upper, eye.eyelids.lower
    record = make_iso_record(capture.best.frame.grey(), eye.iris.contour, lids, side=side, quality=quality, form=form)
    try:
        with open_output(path, overwrite) as file:
            file.write(record)
    except (OSError, InputError) as error:
        raise IrisgateError(f"the eye is enrolled, but its ISO record was not written: {error}") from error
