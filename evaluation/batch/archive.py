"""The files of an archive, and how they are dealt out as tasks."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...capture.formats.recording import is_recording
from ...capture.sources.images import is_still, list_images
from ...errors import InputError

VIDEO_SUFFIX = re.compile(
    r"\.(mp4|m4v|mov|avi|mkv|webm|wmv|asf|flv|mpe?g|m2?ts|ts|ogv|3gp|mxf|nut|y4m|mjpe?g|h26[45]|hevc)", re.IGNORECASE
)
STILLS_PER_TASK = 16  # enough to outweigh a scheduler's cost for a task


class Entry(NamedTuple):
    name: Path  # under the archive's root
    is_clip: bool  # a video or a recording
    size: int
    stamp: str  # changes when the file does


def list_archive(root: Path) -> list[Entry]:
    if not root.is_dir():
        raise InputError(f"{root}: {'not a folder' if root.exists() else 'no such folder'}")
    if is_recording(root):
        raise InputError(f"{root} is one recording; give the folder above it, or use `irisgate run`")
    recorded = cache(is_recording)
    files = list_images(root, True, lambda path: _is_video(path) or is_still(path))
    paths = dict.fromkeys(path.parent if recorded(path.parent) else path for path in files)
    if not paths:
        raise InputError(f"no videos or images in {root}")
    return [_entry(path, root) for path in paths]


def deal(entries: Sequence[Entry]) -> list[list[Entry]]:
    """The longest clips go first, so that the last worker is not left alone with one."""
    clips = sorted((entry for entry in entries if entry.is_clip), key=lambda entry: -entry.size)
    stills = [entry for entry in entries if not entry.is_clip]
    groups = [stills[start : start + STILLS_PER_TASK] for start in range(0, len(stills), STILLS_PER_TASK)]
    return [[clip] for clip in clips] + groups


def _is_video(path: Path) -> bool:
    return bool(VIDEO_SUFFIX.fullmatch(path.suffix))


def _entry(path: Path, root: Path) -> Entry:
    parts = sorted(path.iterdir()) if path.is_dir() else [path]
    states = [part.stat() if part.exists() else part.lstat() for part in parts]  # a broken link gets its reason later
    stamp = " ".join(f"{state.st_size}:{state.st_mtime_ns}:{state.st_mode}" for state in states)
    return Entry(
        path.relative_to(root), path.is_dir() or _is_video(path), sum(state.st_size for state in states), stamp
    )
