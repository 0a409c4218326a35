"""Tune the default encoder by coordinate descent, and print the design to put in `gabor.py`.

python -m tools.training.gabor DATA/lamp/train/images
"""

from pathlib import Path

import cv2
import numpy as np
import typer

import irisgate
from irisgate.capture.sources.images import list_images
from irisgate.evaluation.pairs import score_rows
from irisgate.pipeline.eye import Eye
from irisgate.pipeline.templates.gabor import DESIGN, Design, encode

# Each parameter's step, least and greatest value. Shorter waves suit Lamp slightly better, and both MMU sets worse.
RANGES = {
    "dilation_bend": (0.3, -1.5, 1.5),
    "inward_bias": (0.15, -0.3, 0.6),
    "outer_limit": (0.05, 0.7, 1),
    "fine_wavelength": (1.5, 7.5, 16),
    "coarse_wavelength": (3, 15, 40),
    "fine_width": (0.08, 0.15, 0.8),
    "coarse_width": (0.06, 0.15, 0.8),
    "fine_depth": (0.3, 0.6, 2.5),
    "coarse_depth": (0.3, 0.6, 2.5),
    "fine_surround": (0.25, 0, 1),
    "coarse_surround": (0.25, 0, 1),
    "fragile": (0.1, 0.1, 0.6),
    "strongest": (0.7, 1, 5),
    "least_cover": (0.04, 0.7, 0.98),
}
WORTHWHILE = 0.98  # a step must cut the loss to this share; less is as likely to be chance


def main(images: Path, rounds: int = 2, seed: int = 0) -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(seed)
    eyes, names = [], []
    for path in list_images(images, recursive=True):
        grey = _as_a_poorer_camera_might(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), rng)
        if found := irisgate.segment(grey).eyes:
            eyes.append((grey, found[0]))
            names.append(path.parent.name)
    first, second = np.triu_indices(len(eyes), 1)
    genuine = np.array(names)[first] == np.array(names)[second]

    design, least = DESIGN, _loss(eyes, genuine, DESIGN)
    print(f"start: {least:.4f}", flush=True)
    for _ in range(rounds):
        for name, (step, lowest, highest) in RANGES.items():
            start = design
            for direction in (step, -step):
                while lowest <= (value := round(getattr(design, name) + direction, 3)) <= highest:
                    loss = _loss(eyes, genuine, trial := design._replace(**{name: value}))
                    if loss > WORTHWHILE * least:
                        break
                    design, least = trial, loss
                    print(f"{name} = {value}: {least:.4f}", flush=True)
                if design != start:
                    break
    print(design)


def _as_a_poorer_camera_might(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Clean pictures alone leave too few errors to tune on, and favour detail that other cameras do not resolve."""
    if rng.random() < 0.6:
        return grey
    blurred = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.8, 2.2))
    return cv2.add(blurred, rng.normal(0, rng.uniform(0.5, 2.5), grey.shape), dtype=cv2.CV_8U)


def _loss(eyes: list[tuple[np.ndarray, Eye]], genuine: np.ndarray, design: Design) -> float:
    """A smooth count, in per cent, of the genuine pairs rejected at a false match rate of 1e-4."""
    scores = np.concatenate(list(score_rows([encode(grey, eye, design) for grey, eye in eyes], 1)))
    threshold, median = np.nanquantile(scores[~genuine], [1e-4, 0.5])
    excess = (np.nan_to_num(scores[genuine], nan=1) - threshold) / (0.4 * (median - threshold))
    return 100 * float(np.mean((1 + np.tanh(excess)) / 2))


if __name__ == "__main__":
    typer.run(main)
