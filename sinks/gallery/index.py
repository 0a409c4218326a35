"""The gallery's templates in memory, kept in step with the file."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...pipeline.stream.processes import usable_cores
from ...pipeline.templates.compare import NO_OVERLAP, distances
from ...pipeline.templates.template import LAYOUTS, WORD, Template
from .coarse import STRIDE, TILE, shortfalls
from .database import Database
from .threshold import distance_at

BLOCK_ROWS = 16384  # memory grows by whole blocks, so nothing is ever copied to make room
COARSE_FROM = 2048  # templates; a smaller gallery is searched exhaustively in about a millisecond
LOAD_ROWS = 1024
EMPTY = 0  # eyes are numbered from 1


class Found(NamedTuple):
    score: float
    eye: int
    template: Template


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

    def search(self, probe: Template, evidence: float, exhaustive: bool) -> list[Found]:
        rows = np.flatnonzero(self.eyes != EMPTY) if exhaustive else self._first_pass(probe, evidence)
        # Taking the rows out would copy them, which an exhaustive search of a full block can do without.
        taken = slice(self.used) if len(rows) == self.used else rows
        scores = distances(probe, self.whole[0][taken], self.whole[1][taken])
        near = scores <= max(_loosest(probe, evidence), scores.min(initial=NO_OVERLAP))
        return [
            Found(float(score), int(self.eyes[row]), Template(probe.version, *self.whole[:, row]))
            for score, row in zip(scores[near], rows[near], strict=True)
            if score < NO_OVERLAP
        ]

    def _first_pass(self, probe: Template, evidence: float) -> np.ndarray:
        codes, masks = self.coarse[:, : math.ceil(self.used / TILE)]
        short = shortfalls(probe, codes, masks, evidence)
        rows = np.flatnonzero(short <= 0)
        return rows if len(rows) or not self.used else np.array([short.argmin()])  # so that a miss has a score too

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

    def search(self, probe: Template, evidence: float, exhaustive: bool = False) -> list[Found]:
        """Every template that may have this much evidence, or else the nearest found. The distances are exact."""
        exhaustive = exhaustive or self.count < COARSE_FROM
        search = partial(Block.search, probe=probe, evidence=evidence, exhaustive=exhaustive)
        if len(self._blocks) == 1:
            found = search(self._blocks[0])
        else:
            with ThreadPoolExecutor(usable_cores()) as threads:  # the kernels release the interpreter's lock
                found = list(chain.from_iterable(threads.map(search, self._blocks)))
        loosest = _loosest(probe, evidence)
        return [one for one in found if one.score <= loosest] or sorted(found, key=lambda one: one.score)[:1]


def _loosest(probe: Template, evidence: float) -> float:
    return distance_at(evidence, int(np.bitwise_count(probe.mask).sum()), probe.version)
