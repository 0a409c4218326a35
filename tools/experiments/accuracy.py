"""The default method's accuracy on the test splits.

python -m tools.experiments.accuracy DATA [--network FILE]
"""

import csv
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import irisgate
from irisgate.capture.sources.opening import open_source
from irisgate.configs.pipeline import PipelineSettings
from irisgate.configs.source import SourceSettings
from irisgate.evaluation.mask_errors import compare_masks
from irisgate.pipeline.gate.tracking import Gate
from irisgate.pipeline.process import process
from irisgate.pipeline.segmentation.hybrid import network as hybrid_network
from tools.experiments.measuring import print_table, recognition
from tools.labelled_eyes import masked_images, read_grey, spread

PUPIL_TOLERANCE = 3  # pixels


def main(
    data: Path,
    network: Annotated[Path | None, typer.Option(help="Try these weights instead of the shipped ones.")] = None,
) -> None:
    hybrid_network.MODEL = network or hybrid_network.MODEL
    print_table("`hybrid` and `gabor`.", ("What", "Measured"), _figures(data))


def _figures(data: Path) -> Iterator[tuple[str, str]]:
    for name, convention in (("interval", "region"), ("mmu1", "usable")):
        errors = [
            compare_masks(irisgate.segment(grey).mask(), label) for grey, label in masked_images(data / name / "test")
        ]
        yield f"`{name}/test` IoU (`{convention}`)", f"{np.mean([each[convention].iou for each in errors]):.4f}"
    for name in ("lamp", "interval", "mmu1", "mmu2", "thousand"):
        paths = spread(data / name / "test", None)
        greys = map(read_grey, paths)
        templates = [next((irisgate.encode(grey, eye) for eye in irisgate.segment(grey).eyes), None) for grey in greys]
        found, errors = sum(template is not None for template in templates), recognition(templates, paths)
        rates = f"EER {errors['eer_pct']}%; FNMR {errors['fnmr_pct_at_fmr_1e-4']}% at FMR 1e-4; d' {errors['d_prime']}"
        yield f"`{name}/test`", f"a template from {found} of {len(paths)}; {rates}"
    near = list(_pupils_near_the_reference(data / "videos"))
    yield f"`pupilcore_jm2`, pupil within {PUPIL_TOLERANCE} px", f"{np.mean(near):.1%} of {len(near)} open frames"


def _pupils_near_the_reference(videos: Path) -> Iterator[bool]:
    """The reference is another detector's, on the frame turned half round. An eye that we miss counts as far."""
    with (videos / "pupilcore_jm2.eye0_pupildata.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if float(row["a"])]
    centres = {int(row["frame"]) - 1: (191 - float(row["x"]), 191 - float(row["y"])) for row in rows}
    gate = Gate(settings := PipelineSettings())
    for frame in open_source(str(videos / "pupilcore_jm2.avi"), SourceSettings()).frames:
        eyes = process(frame, settings, gate.check(frame)).eyes
        if all(frame.number + step in centres for step in range(-2, 3)):  # two frames beside a blink are not scored
            yield any(math.dist((eye.pupil.x, eye.pupil.y), centres[frame.number]) <= PUPIL_TOLERANCE for eye in eyes)


if __name__ == "__main__":
    typer.run(main)
