"""Cluster the lids in CASIA-Interval's masks into three upper and three lower shapes (He 2009, section 2.3.1).

python -m tools.training.eyelid_shapes DATA
"""

from pathlib import Path

import numpy as np
import typer
from scipy.cluster.vq import kmeans

from irisgate.pipeline.segmentation.steps.eyelids import SHAPES_FILE
from irisgate.pipeline.segmentation.steps.lid_region import COLUMNS
from irisgate.pipeline.segmentation.steps.window import IRIS_RADIUS

from ..labelled_eyes import LabelledEye, labelled_eyes

SHAPES = 3
INSIDE_LIMBUS = 0.96  # iris radii: a mask's edge nearer the centre than this is a lid
LEAST_SPAN = 0.8  # iris radii that a lid must cross for its shape to be known


def main(data: Path, images: int = 600, seed: int = 0, out: Path = SHAPES_FILE) -> None:
    eyes = list(labelled_eyes(data / "interval/train", images))
    shapes = {}
    for name in ("upper", "lower"):
        lids = np.array([lid for eye in eyes if (lid := lid_shape(eye, name == "upper")) is not None])
        shapes[name], scatter = kmeans(lids, SHAPES, seed=seed)
        print(f"{name}: {len(lids)} lids, {scatter / len(COLUMNS) ** 0.5 / IRIS_RADIUS:.3f} iris radii from a shape")
    np.savez(out, **shapes)


def lid_shape(eye: LabelledEye, upper: bool) -> np.ndarray | None:
    """The lid's rows at COLUMNS about their mean, or None if too little of it touches the iris."""
    columns = np.flatnonzero(eye.mask.any(axis=0))
    rows = eye.mask.argmax(axis=0) if upper else len(eye.mask) - 1 - eye.mask[::-1].argmax(axis=0)
    x, y = (columns - eye.iris.x) / eye.iris.radius, (rows[columns] - eye.iris.y) / eye.iris.radius
    on_lid = (np.hypot(x, y) < INSIDE_LIMBUS) & (rows[columns] % (len(eye.mask) - 1) > 0)
    if on_lid.sum() < LEAST_SPAN * eye.iris.radius:
        return None
    curve = np.polyval(np.polyfit(x[on_lid], y[on_lid], 2), COLUMNS) * IRIS_RADIUS
    return curve - curve.mean()


if __name__ == "__main__":
    typer.run(main)
