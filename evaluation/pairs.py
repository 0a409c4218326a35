"""Every image against every other."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from ..capture.formats.outputs import spreadsheet_text
from ..capture.sources.names import source_name
from ..pipeline.templates.template import Template
from .match_errors import DECIMALS, Tally

ROWS_AT_ONCE = 64  # bounds the memory that the threads can fill ahead of the reader


class Pair(NamedTuple):
    score: float
    first: int
    second: int


@dataclass
class Pairs:
    genuine: Tally = field(default_factory=Tally)
    impostor: Tally = field(default_factory=Tally)
    # The worst pair that each image begins.
    far_genuine: list[Pair] = field(default_factory=list)
    near_impostors: list[Pair] = field(default_factory=list)


def score_rows(templates: Sequence[Template | None], threads: int) -> Iterator[np.ndarray]:
    """For each image, its scores against the images after it: NaN where either has no template."""
    from ..pipeline.templates.compare import distances  # loads numba, which only the comparing process needs

    made = [template for template in templates if template is not None]
    places = np.flatnonzero([template is not None for template in templates])
    codes, masks = np.array([template.code for template in made]), np.array([template.mask for template in made])

    def score_row(index: int) -> np.ndarray:
        row = np.full(len(templates), np.nan)
        if (probe := templates[index]) is not None:
            later = slice(np.searchsorted(places, index, "right"), None)
            row[places[later]] = distances(probe, codes[later], masks[later]).round(DECIMALS)
        return row[index + 1 :]

    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(templates), ROWS_AT_ONCE):
            yield from pool.map(score_row, range(start, min(start + ROWS_AT_ONCE, len(templates))))


def write_scores(rows: Iterable[np.ndarray], images: Sequence[Path], file: BinaryIO) -> Iterator[np.ndarray]:
    """Pass the rows on, writing each as CSV."""
    cells = [_path_cell(image) for image in images]
    file.write(b"a,b,score\n")
    for index, row in enumerate(rows):
        others = zip(cells[index + 1 :], row.tolist(), strict=True)
        file.write(b"".join([b"%s,%s,%.*f\n" % (cells[index], other, DECIMALS, score) for other, score in others]))
        yield row


def tally_pairs(rows: Iterable[np.ndarray], images: Sequence[Path]) -> Pairs:
    """Images in one folder show one eye."""
    eyes = np.unique([str(image.parent) for image in images], return_inverse=True)[1]
    pairs = Pairs()
    for index, row in enumerate(rows):
        same, scored = eyes[index + 1 :] == eyes[index], ~np.isnan(row)
        pairs.genuine.add(row[same])
        pairs.impostor.add(row[~same])
        for worst, kind, pick in ((pairs.far_genuine, same, np.argmax), (pairs.near_impostors, ~same, np.argmin)):
            if len(others := np.flatnonzero(kind & scored)):
                other = int(others[pick(row[others])])
                worst.append(Pair(float(row[other]), index, index + 1 + other))
    pairs.far_genuine.sort(reverse=True)
    pairs.near_impostors.sort()
    return pairs


def _path_cell(path: Path) -> bytes:
    """A leading ./ keeps a name such as =1+1 a valid path, and text in a spreadsheet."""
    name, cell = source_name(path), io.StringIO()
    csv.writer(cell).writerow([name if spreadsheet_text(name) == name else f"./{name}"])
    return cell.getvalue().removesuffix("\r\n").encode()
