"""Fit the cubic that predicts how much iris lashes cover from a chi-square distance (He 2009, section 2.4).

python -m tools.training.lash_model DATA

MMU's masks cut lashes out: the covered part is what lies between our own lids, is dark, and is not in the mask.
"""

import json
from pathlib import Path

import numpy as np
import typer

from irisgate.pipeline.segmentation.steps.eyelids import locate_eyelids
from irisgate.pipeline.segmentation.steps.iris_halves import split_iris
from irisgate.pipeline.segmentation.steps.lashes import MODEL_FILE, chi_square
from irisgate.pipeline.segmentation.steps.mask import annulus_mask

from ..labelled_eyes import LabelledEye, labelled_eyes


def main(data: Path, out: Path = MODEL_FILE) -> None:
    distances, shares = np.array([observe(eye) for eye in labelled_eyes(data / "mmu1/train")]).T
    # Through the origin: where the two histograms are the same, nothing is covered.
    cubic = np.append(np.linalg.lstsq(np.vander(distances, 4)[:, :3], shares)[0], 0)
    model = {"cubic": cubic.round(5).tolist(), "largest_distance": round(float(np.percentile(distances, 98)), 3)}
    out.write_text(json.dumps(model) + "\n", encoding="utf-8")
    print(f"{len(shares)} eyes; shares vary by {shares.std():.3f}, and about the cubic by", end=" ")
    print(f"{(shares - np.polyval(cubic, distances)).std():.3f}")


def observe(eye: LabelledEye) -> tuple[float, float]:
    mask = annulus_mask(eye.grey.shape, eye.pupil, eye.iris, locate_eyelids(eye.grey, eye.pupil, eye.iris))
    halves = split_iris(eye.grey, mask)
    rows = slice(0, halves.first_free_row)
    dark = eye.grey[mask.box][rows] < halves.median
    covered = dark & ~eye.mask[mask.box][rows]
    return chi_square(halves.candidate, halves.free), covered[mask.pixels[rows] > 0].mean()


if __name__ == "__main__":
    typer.run(main)
