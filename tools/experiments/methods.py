"""Every method's IoU, EER and CPU time, in one table.

python -m tools.experiments.methods DATA [--images N] [--method NAME]...
"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from irisgate.configs.pipeline import MethodName, PipelineSettings
from irisgate.pipeline.segmentation.methods import METHODS
from irisgate.pipeline.templates.encoders import make_template

from ..labelled_eyes import first_eyes, masked_images, read_grey
from .measuring import Stopwatch, find_eye, iou, percent, print_table, recognition, region

HEADER = ("Method", "`interval` IoU", "Pixels wrong", "CPU", "`lamp` EER", "No eye", "CPU")


def main(data: Path, images: int | None = None, method: Annotated[list[str] | None, typer.Option()] = None) -> None:
    rows = (measure(name, data, images) for name in METHODS if not method or name in method)
    print_table("Test splits, default encoder. CPU is the median for a still, gate and quality included.", HEADER, rows)


def measure(method: MethodName, data: Path, images: int | None) -> list[Any]:
    small, large, overlaps, wrong, templates = Stopwatch(), Stopwatch(), [], [], []
    for grey, label in masked_images(data / "interval/test", images):
        eye = small(find_eye, grey, method)
        overlaps.append(iou(eye, label))
        wrong.append(np.mean(region(eye, label.shape) != label))
    paths = first_eyes(data / "lamp/test", images)
    for grey in map(read_grey, paths):
        eye = large(find_eye, grey, method)
        templates.append(eye and make_template(grey, eye, PipelineSettings().encoder))
    eer, missed = recognition(templates, paths)["eer_pct"], percent([each is None for each in templates])
    return [f"`{method}`", f"{np.mean(overlaps):.3f}", percent(wrong), small, f"{eer:.2f}%", missed, large]


if __name__ == "__main__":
    typer.run(main)
