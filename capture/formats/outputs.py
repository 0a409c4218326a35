"""Creating outputs: readable by their owner alone, and never over what is there."""

import os
from pathlib import Path
from typing import BinaryIO

from ...errors import InputError

OWNER_FILE = 0o600
OWNER_FOLDER = 0o700


def refuse_existing(path: Path) -> None:
    """For a check before long work. Pipes and devices are not files that could be lost."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file's name")
    if path.is_file():
        raise InputError(f"{path} already exists; choose another name, or give --overwrite")
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"cannot write {path}: {blocking} is a file, not a folder")


def refuse_used_folder(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists and is not an empty folder; choose a new or empty one")


def open_output(path: Path, overwrite: bool = False, append: bool = False) -> BinaryIO:
    """Open a file for writing bytes, and make the folders above it."""
    if not overwrite and not append:
        refuse_existing(path)
    mode = "ab" if append else "wb" if overwrite or path.exists() else "xb"
    try:
        path.parent.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
        file = open(path, mode, opener=lambda name, flags: os.open(name, flags, OWNER_FILE))  # noqa: SIM115
        if path.is_file():
            path.chmod(OWNER_FILE)  # one that was there before may have been readable by all
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    return file


def make_output_folder(path: Path) -> None:
    """`path` must be new or empty."""
    refuse_used_folder(path)
    try:
        path.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from error


def spreadsheet_text(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text, and does not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
