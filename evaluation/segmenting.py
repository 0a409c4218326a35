"""`irisgate segment`: still images in, a folder of results and masks out."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..capture.formats.line_file import LineFile
from ..capture.formats.outputs import open_output, refuse_existing
from ..capture.sources.images import list_images
from ..configs.settings import Settings
from ..errors import InputError
from ..pipeline.result import Reason
from .overlay import draw_overlay
from .pool import map_stills
from .stills import failed_result, process_pictures

RESULTS, MASKS, OVERLAYS = "results.jsonl", "masks", "overlays"


class Still(NamedTuple):
    path: Path
    name: Path  # of its mask and its overlay, under their folders


class Segmented(NamedTuple):
    results: list[dict[str, Any]]  # one for each picture in the file
    colour: bool = False


def find_stills(paths: Sequence[Path], out: Path) -> list[Still]:
    stills: dict[str, Still] = {}
    for given in paths:
        if not given.exists():
            raise InputError(f"{given}: no such file or folder")
        root, files = (given, list_images(given, recursive=True)) if given.is_dir() else (given.parent, [given])
        resolved = root.resolve()
        outs = [out.resolve(), *(file.parent for file in resolved.glob(f"**/{RESULTS}") if given.is_dir())]
        earlier_outputs = [each / folder for each in outs for folder in (MASKS, OVERLAYS)]
        for path in files:
            place = path.relative_to(root)
            if any((resolved / place).is_relative_to(folder) for folder in earlier_outputs):
                continue
            name = place.with_suffix(".png")
            key = str(name).casefold() if sys.platform in ("win32", "darwin") else str(name)
            first = stills.setdefault(key, Still(path, name))
            if first.path != path:
                raise InputError(f"{first.path} and {path} would both be {MASKS}/{name}; rename one, or run them apart")
    if not stills:
        raise InputError(f"no images in {', '.join(map(str, paths))}")
    return list(stills.values())


def segment_stills(
    stills: Sequence[Still], out: Path, settings: Settings, overlays: bool, overwrite: bool
) -> Iterator[Segmented]:
    folders = (MASKS, OVERLAYS) if overlays else (MASKS,)
    if out.is_file():
        raise InputError(f"{out} is a file; --out takes a folder")
    if not overwrite:
        for path in (out / RESULTS, *(out / folder / still.name for folder in folders for still in stills)):
            refuse_existing(path)
    job = partial(_segment_still, out=out, settings=settings, overlays=overlays, overwrite=overwrite)
    numbers = count()
    with closing(LineFile(out / RESULTS, overwrite)) as file:
        for segmented in map_stills(job, stills, settings.stream.workers, _crashed):
            for result in segmented.results:
                file.add_json(result | {"frame": next(numbers)})
            file.flush()
            yield segmented


def _segment_still(still: Still, out: Path, settings: Settings, overlays: bool, overwrite: bool) -> Segmented:
    results, colour = [], False
    for frame, result in process_pictures(still.path, settings):
        name = still.name.with_suffix(f".picture-{frame.number + 1}.png") if frame.number else still.name
        if not frame.fault:
            _write_png(out / MASKS / name, result.mask(), overwrite)
            if overlays:
                _write_png(out / OVERLAYS / name, draw_overlay(frame.grey(), result), overwrite)
        results.append(result.to_map())
        colour |= frame.colour
    return Segmented(results, colour)


def _crashed(still: Still, cause: str) -> Segmented:
    return Segmented([failed_result(still.path, Reason.WORKER_CRASHED, cause).to_map()])


def _write_png(path: Path, image: np.ndarray, overwrite: bool) -> None:
    with open_output(path, overwrite) as file:
        file.write(cv2.imencode(".png", image)[1].tobytes())
