"""The gallery's templates in memory, kept in step with the file."""

import math

import numpy as np

from ...pipeline.templates.compare import distances
from ...pipeline.templates.template import LAYOUTS, WORD, Template
from .coarse import STRIDE, TILE, shortfalls
from .database import Database

BLOCK_ROWS = 16384  # memory grows by whole blocks, so nothing is ever copied to make room
COARSE_FROM = 2048  # templates; a smaller gallery is searched exhaustively in about a millisecond
LOAD_ROWS = 1024
EMPTY = 0  # eyes are numbered from 1


class Block:
    """Codes and masks, each both whole and in the form that the first pass reads."""

    def __init__(self, columns: int) -> None:
        self.whole = np.zeros((2, BLOCK_ROWS, columns), WORD)
        self.coarse = np.zeros((2, BLOCK_ROWS // TILE, columns // STRIDE, TILE), WORD)
        self.eyes = np.zeros(BLOCK_ROWS, np.int64)
        self.used = 0

    def append(self, eyes: tuple[int, ...], codes: tuple[bytes, ...], masks: tuple[bytes, ...]) -> None:
        rows = np.arange(self.used, self.used + len(eyes))
        self._write(rows, eyes, np.frombuffer(b"".join(codes + masks), WORD).reshape(2, len(eyes), -1))
        self.used += len(eyes)

    def erase(self, eyes: list[int]) -> int:
        rows = np.flatnonzero(np.isin(self.eyes, eyes))
        self._write(rows, EMPTY, np.zeros_like(self.whole[:, rows]))
        return len(rows)

    def search(self, probe: Template, threshold: float, exhaustive: bool) -> tuple[np.ndarray, np.ndarray]:
        rows = slice(self.used)
        if self.used and not exhaustive:
            codes, masks = self.coarse[:, : math.ceil(self.used / TILE)]
            short = shortfalls(probe, codes, masks, threshold)
            rows = np.flatnonzero(short <= 0)
            if not len(rows):  # the nearest, so that a miss has a score too
                rows = [short.argmin()]
        return self.eyes[rows], distances(probe, self.whole[0][rows], self.whole[1][rows])

    def _write(self, rows: np.ndarray, eyes: tuple[int, ...] | int, words: np.ndarray) -> None:
        self.eyes[rows], self.whole[:, rows] = eyes, words
        self.coarse[:, rows // TILE, :, rows % TILE] = words[:, :, ::STRIDE].swapaxes(0, 1)


class Index:
    def __init__(self, version: str) -> None:
        self.version = version
        self.count = 0
        self._blocks = [Block(LAYOUTS[version].columns)]
        self._last_template = self._last_change = 0

    def catch_up(self, database: Database) -> None:
        """Take in what any process has changed. Call it inside a transaction."""
        if self.count:
            changes = "SELECT eye FROM audit WHERE number > ? AND action IN ('remove', 'replace')"
            if erased := [eye for (eye,) in database.run(changes, self._last_change)]:
                self.count -= sum(block.erase(erased) for block in self._blocks)
        self._last_change = database.value("SELECT max(number) FROM audit")
        added = database.run(
            "SELECT number, eye, code, mask FROM templates JOIN bits ON template = number WHERE number > ? ORDER BY 1",
            self._last_template,
        )
        while rows := added.fetchmany(min(LOAD_ROWS, BLOCK_ROWS - self._blocks[-1].used)):
            numbers, eyes, codes, masks = zip(*rows, strict=True)
            self._blocks[-1].append(eyes, codes, masks)
            self._last_template, self.count = numbers[-1], self.count + len(rows)
            if self._blocks[-1].used == BLOCK_ROWS:
                self._blocks.append(Block(LAYOUTS[self.version].columns))

    def search(self, probe: Template, threshold: float, exhaustive: bool = False) -> dict[int, float]:
        """Eye numbers with their exact distances: every eye within the threshold, and else the nearest found."""
        found = [block.search(probe, threshold, exhaustive or self.count < COARSE_FROM) for block in self._blocks]
        eyes, scores = (np.concatenate(parts) for parts in zip(*found, strict=True))
        kept = np.flatnonzero(scores <= threshold).tolist() or ([scores.argmin()] if len(scores) else [])
        return {int(eyes[row]): float(scores[row]) for row in sorted(kept, key=lambda row: -scores[row])}
