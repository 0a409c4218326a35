"""Shared memory for pixels. They are written once, and only a slot's number crosses between processes."""

import mmap
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import IrisgateError
from .formats.outputs import open_output
from .frame import Frame

DETAILS = tuple(field.name for field in fields(Frame) if field.name != "pixels")


class Slots:
    """Each slot is a mapped file in the run's folder, which grows with the frames that it has to hold."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._maps: dict[int, mmap.mmap] = {}

    def write(self, slot: int, pixels: np.ndarray) -> None:
        if len(self._maps.get(slot, b"")) < pixels.nbytes:
            self._grow(slot, pixels.nbytes)
        self._view(slot, pixels.shape, pixels.dtype)[:] = pixels

    def frame(self, slot: int, header: dict[str, Any]) -> Frame:
        """Its pixels are the slot itself: valid until the slot is released."""
        pixels = self._view(slot, header["shape"], np.dtype(header["dtype"]))
        return Frame(pixels, *[header[name] for name in DETAILS])

    def _view(self, slot: int, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        if len(self._maps.get(slot, b"")) < shape[0] * shape[1] * dtype.itemsize:
            with self._path(slot).open("r+b") as file:
                self._maps[slot] = mmap.mmap(file.fileno(), 0)
        return np.ndarray(shape, dtype, self._maps[slot])

    def _grow(self, slot: int, size: int) -> None:
        # Really written, so that a lack of memory is an error here and not a bus error at first touch.
        try:
            with open_output(self._path(slot), append=True) as file:
                file.write(bytes(max(size - os.fstat(file.fileno()).st_size, 0)))
        except OSError as error:
            raise IrisgateError(f"no room for frames in {self._folder.parent}: {error.strerror}") from error

    def _path(self, slot: int) -> Path:
        return self._folder / f"slot-{slot}"


def header_of(frame: Frame) -> dict[str, Any]:
    """Everything of a frame but its pixels."""
    header = {name: getattr(frame, name) for name in DETAILS}
    return header | {"shape": frame.pixels.shape, "dtype": frame.pixels.dtype.char}
