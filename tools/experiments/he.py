"""He 2009's experiments: against two baselines (3.4), the gate's centre error (3.1) and convergence (3.2).

python -m tools.experiments.he DATA [--images N]
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import typer

from irisgate.configs.pipeline import MethodName
from irisgate.pipeline.gate.cascade import shipped_cascade
from irisgate.pipeline.gate.search import Search
from irisgate.pipeline.gate.verdict import Detection
from irisgate.pipeline.result import Reason
from irisgate.pipeline.segmentation.methods import load_method
from irisgate.pipeline.segmentation.pull_push.edges import pupil_edges
from irisgate.pipeline.segmentation.pull_push.springs import PUPIL_RAYS, pull_and_push
from irisgate.pipeline.segmentation.steps.gated import gated_window
from irisgate.pipeline.segmentation.steps.polar import Circle
from irisgate.pipeline.templates.encoders import make_template

from ..labelled_eyes import LabelledEye, detect, first_eyes, labelled_eyes, read_grey
from .measuring import Stopwatch, percent, print_table, recognition

STARTS = (0.1, 0.3, 0.5, 0.7, 0.9)  # pupil radii from its centre
ARRIVED = 0.1  # pupil radii


def main(data: Path, images: int | None = None, seed: int = 0) -> None:
    paths = first_eyes(data / "lamp/test", images)
    detections = [detect(read_grey(path))[:1] for path in paths]
    print_table(
        "`lamp/test`, ordinal code, from the gate's best detection. The paper puts `pull-push` first on each count.",
        ("Method", "EER", "d'", "Log-AUC", "No eye", "CPU, the method alone"),
        (compare(method, paths, detections) for method in ("pull-push", "daugman", "wildes")),
    )
    sets = {name: list(labelled_eyes(data / name / "test", images)) for name in ("interval", "mmu1")}
    print_table(
        'The gate\'s centre error in pupil radii. The paper finds it "significantly" less with reflections removed.',
        ("Set", "Reflections", "Median", "Under 0.25", "Inside the pupil"),
        (centre_errors(name, eyes, fill) for name, eyes in sets.items() for fill in (False, True)),
    )
    print_table(
        "Rounds for the pupil to converge on `interval/test`, with 32 springs. The paper: 4.7 from anywhere in it.",
        ("Start, in pupil radii from the centre", "Mean rounds", "At the true centre"),
        convergence(sets["interval"], np.random.default_rng(seed)),
    )


def compare(method: MethodName, paths: list[Path], detections: list[tuple[Detection, ...]]) -> list[Any]:
    watch, templates = Stopwatch(), []
    for grey, best in zip(map(read_grey, paths), detections, strict=True):
        eye = watch(load_method(method), grey, *best) if best else Reason.NO_IRIS
        templates.append(None if isinstance(eye, Reason) else make_template(grey, eye, "ordinal"))
    figures, missed = recognition(templates, paths), percent([each is None for each in templates])
    return [f"`{method}`", f"{figures['eer_pct']:.2f}%", figures["d_prime"], f"{figures['log_auc']:.3f}", missed, watch]


def centre_errors(name: str, eyes: list[LabelledEye], fill: bool) -> list[str]:
    errors = np.full(len(eyes), np.inf)
    for index, (grey, _, pupil, _) in enumerate(eyes):
        for best in Search(grey, shipped_cascade(), fill_reflections=fill).everywhere()[:1]:
            errors[index] = math.hypot(best.x - pupil.x, best.y - pupil.y) / pupil.radius
    shares = (percent(errors < limit) for limit in (0.25, 1))
    return [f"`{name}/test`", "removed" if fill else "left in", f"{np.median(errors):.3f}", *shares]


def convergence(eyes: list[LabelledEye], random: np.random.Generator) -> Iterator[list[Any]]:
    rounds, arrived = np.full((2, len(STARTS), len(eyes)), [[[np.nan]], [[0]]])
    for column, (grey, _, pupil, iris) in enumerate(eyes):
        window = gated_window(grey, Detection(pupil.x, pupil.y, iris.radius))
        (x, y), radius = window.middle, pupil.radius * window.scale
        for row, offset in enumerate(np.multiply(STARTS, radius) * np.exp(2j * np.pi * random.random(len(STARTS)))):
            if rest := pull_and_push(
                window.pixels, Circle(x + offset.real, y + offset.imag, 0.0), PUPIL_RAYS, pupil_edges
            ):
                rounds[row, column], arrived[row, column] = (
                    rest.rounds,
                    math.dist(rest.circle[:2], (x, y)) < ARRIVED * radius,
                )
    for start, counts, hits in zip((*STARTS, "All"), (*rounds, rounds), (*arrived, arrived), strict=True):
        yield [start, f"{np.nanmean(counts):.1f}", percent(hits)]


if __name__ == "__main__":
    typer.run(main)
