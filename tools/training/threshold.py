"""Measure how different eyes' distances scatter, and write sinks/gallery/calibration.json.

    python -m tools.training.threshold ~/iris-data [--encoder NAME] [--check]

It reads the train splits. `--check` writes nothing, and counts false matches on the test splits.
"""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from irisgate.configs.settings import Settings, load_settings
from irisgate.pipeline.templates.compare import distances
from irisgate.pipeline.templates.encoders import VERSIONS
from irisgate.pipeline.templates.template import Template
from irisgate.sinks.enrollment.fusion import agreeing, fuse
from irisgate.sinks.enrollment.samples import samples_of
from irisgate.sinks.gallery.spread import predicted_spread
from irisgate.sinks.gallery.threshold import CALIBRATION, aligned_counts, standard_score, threshold
from tools.rigs.enrolled_stills import as_frames, results_by_eye

SETS = ("lamp", "interval", "mmu1", "mmu2", "thousand")
RATES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
LEAST_ERRORS = 10  # a rate is fitted only where this many false matches are expected
MARGIN = 1.03  # on the worst set's factor, for cameras that are worse still
NEAR_SHARE = 0.03  # of the pairs, the nearest; the others lie beyond every threshold here

Named = list[tuple[str, Template]]


class Strangers(NamedTuple):
    name: str
    pairs: int
    near: list[tuple[float, Template, Template]]


def stranger_pairs(data: Path, split: str, settings: Settings) -> Iterator[Strangers]:
    """For each set: probes against each other, and against enrolled templates."""
    for name in SETS:
        singles: Named = []
        enrolled: Named = []
        for eye, results in results_by_eye(data / name / split, settings).items():
            samples = [sample for pair in as_frames(results) for sample in samples_of(*pair, settings)]
            singles += [(eye, sample.template) for sample in samples if not sample.unreadable]
            for part in (samples[:10], samples[10:20]):
                if len(chosen := agreeing([sample for sample in part if sample.good])) >= settings.identity.min_frames:
                    enrolled.append((eye, fuse([sample.template for sample in chosen])))
        yield _nearest(f"{name}, frame to frame", singles, singles)
        if enrolled:
            yield _nearest(f"{name}, frame to enrolled", singles, enrolled)


def _nearest(name: str, probes: Named, gallery: Named) -> Strangers:
    codes, masks = (np.array([getattr(one, part) for _, one in gallery]) for part in ("code", "mask"))
    scores = np.array([distances(probe, codes, masks) for _, probe in probes])
    counted = np.array([eye for eye, _ in probes])[:, None] != np.array([eye for eye, _ in gallery])
    counted = np.triu(counted) if probes is gallery else counted
    rows, columns = np.nonzero(counted & (scores <= np.quantile(scores[counted], NEAR_SHARE)))
    near = [
        (scores[row, column], probes[row][1], gallery[column][1]) for row, column in zip(rows, columns, strict=True)
    ]
    return Strangers(name, int(counted.sum()), near)


def calibrate(sets: Iterator[Strangers], version: str) -> dict[str, float]:
    factors, typical = [], []
    for name, pairs, near in sets:
        compared, differing = np.array([aligned_counts(a, b) for _, a, b in near]).T
        spreads = np.array([predicted_spread(a, b) for _, a, b in near])
        standard = -np.sort((differing - compared / 2) / np.sqrt(compared) / spreads)
        fitted = {r: standard[int(r * pairs)] / standard_score(version, r) for r in RATES if r * pairs >= LEAST_ERRORS}
        if fitted:
            print(f"{name}: {pairs:,} pairs; factors", {rate: f"{one:.2f}" for rate, one in fitted.items()})
            factors.append(fitted[min(fitted)])  # the furthest into the tail, where thresholds lie
            typical.append(factors[-1] * float(np.median(spreads)))
    return {"factor": math.ceil(100 * MARGIN * max(factors)) / 100, "floor": round(float(min(typical)), 2)}


def check(sets: Iterator[Strangers]) -> None:
    print("| Set | Pairs |", " | ".join(f"At {rate:g}" for rate in RATES), "|")
    for name, pairs, near in sets:
        errors = []
        for rate in RATES:
            near = [pair for pair in near if pair[0] <= threshold(*pair[1:], rate)]
            errors.append(f"{len(near):,} of {rate * pairs:,.1f} allowed")
        print(f"| {name} | {pairs:,} | {' | '.join(errors)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", choices=VERSIONS, help="default: each in turn")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    for encoder, version in VERSIONS.items():
        if arguments.encoder not in (None, encoder):
            continue
        print(version)
        settings = load_settings(pipeline={"encoder": encoder})
        if arguments.check:
            check(stranger_pairs(arguments.data, "test", settings))
        else:
            measured = calibrate(stranger_pairs(arguments.data, "train", settings), version)
            versions = json.loads(CALIBRATION.read_text(encoding="utf-8")) | {version: measured}
            CALIBRATION.write_text(json.dumps(versions, indent=2) + "\n", encoding="utf-8")
            print(measured)


if __name__ == "__main__":
    main()
