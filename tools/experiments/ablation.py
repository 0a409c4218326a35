"""What each of He's modules adds to recognition, with the paper's ordinal code; then `hybrid` (He 2009, table 2).

python -m tools.experiments.ablation DATA [--images N]
"""

from pathlib import Path

import numpy as np
import typer

from irisgate.pipeline.eye import Boundary, Eyelids, Segmentation
from irisgate.pipeline.segmentation.pull_push.method import find_boundaries
from irisgate.pipeline.segmentation.pull_push.springs import find_circles
from irisgate.pipeline.segmentation.steps.eyelids import locate_eyelids
from irisgate.pipeline.segmentation.steps.gated import gated_window
from irisgate.pipeline.segmentation.steps.iris_halves import mark_glints, split_iris
from irisgate.pipeline.segmentation.steps.lashes import mark_predicted_lashes
from irisgate.pipeline.segmentation.steps.mask import annulus_mask
from irisgate.pipeline.templates.encoders import make_template

from ..labelled_eyes import detect, first_eyes, read_grey
from .measuring import find_eye, print_table, recognition

# Each stage, and the change in Log-AUC that the paper gives for it on CASIA-Lamp.
STAGES = {
    "Circles only": "",
    "Plus spline": "-2.0%",
    "Plus eyelids": "",
    "Plus lashes, shadows and glints": "-44.9% with the eyelids",
    "`hybrid`": "",
}
HEADER = ("Segmentation", "EER", "FNMR at FMR 1e-4", "d'", "Log-AUC", "Change in Log-AUC", "The paper's change")


def main(data: Path, images: int | None = None) -> None:
    paths, templates, rows, before = first_eyes(data / "lamp/test", images), [], [], 0.0
    for grey in map(read_grey, paths):
        templates.append(
            [eye and make_template(grey, eye, "ordinal") for eye in (*stages(grey), find_eye(grey, "hybrid"))]
        )
    for (stage, paper), column in zip(STAGES.items(), zip(*templates, strict=True), strict=True):
        figures = recognition(column, paths)
        rates = (f"{figures[name]:.2f}%" for name in ("eer_pct", "fnmr_pct_at_fmr_1e-4"))
        area = figures["log_auc"]
        rows.append(
            [stage, *rates, figures["d_prime"], f"{area:.3f}", f"{area / before - 1:+.1%}" if before else "", paper]
        )
        before = area
    print_table(f"`lamp/test`, {len(paths)} images, ordinal code. Each change is from the row above.", HEADER, rows)


def stages(grey: np.ndarray) -> list[Segmentation | None]:
    """From the first detection at which the springs converge. No stage is put to the test of plausibility."""
    for detection in detect(grey):
        window = gated_window(grey, detection)
        circles, splines = find_circles(window.pixels), find_boundaries(grey, detection)
        if circles and splines:
            pupil, iris = (window.boundary(circle.contour) for circle in circles)
            eyelids = locate_eyelids(grey, *splines)
            whole = _eye(grey, *splines, eyelids)
            halves = split_iris(grey, whole.mask)
            mark_predicted_lashes(grey, whole.mask, halves)
            mark_glints(grey, whole.mask, halves)
            return [
                _eye(grey, pupil, iris, Eyelids()),
                _eye(grey, *splines, Eyelids()),
                _eye(grey, *splines, eyelids),
                whole,
            ]
    return [None] * 4


def _eye(grey: np.ndarray, pupil: Boundary, iris: Boundary, eyelids: Eyelids) -> Segmentation:
    return Segmentation(pupil, iris, eyelids, annulus_mask(grey.shape, pupil, iris, eyelids), 1.0)


if __name__ == "__main__":
    typer.run(main)
