"""Turn the published masks, and the rendered eye's exact ones, into training examples.

python -m tools.training.labels_from_masks DATA WORK
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer

from irisgate.capture.sources.rendered_eye import render_still
from irisgate.pipeline.eye import OCCLUDED
from irisgate.pipeline.segmentation.hybrid.fits import fit_robustly

from .examples import Example, label_maps, radial_field, save_examples, stretch_of

RAYS = np.linspace(0, 2 * np.pi, 180, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(RAYS), np.sin(RAYS)])
EDGE_BAND = 0.015  # iris radii within which a mask and the ellipse fitted to it may disagree


def main(data: Path, work: Path) -> None:
    save_examples(work, "interval", _examples(data / "interval/train", lashes_cut_out=False))
    save_examples(work, "mmu1", _examples(data / "mmu1/train", lashes_cut_out=True))
    save_examples(work, "rendered", _rendered(np.random.default_rng(0)))


def _rendered(rng: np.random.Generator) -> Iterator[Example]:
    for person in range(1000, 1040):  # not the people whom the demo and the tests show
        for openness in (rng.uniform(0, 0.1), *rng.uniform(0.55, 1.25, 3)):
            gaze = {"gaze_x": rng.normal(0, 20), "gaze_y": rng.normal(0, 4)}
            eye = render_still(person, dilation=rng.uniform(0.22, 0.62), openness=openness, **gaze)
            rows, columns = np.indices(eye.pixels.shape)
            upper, lower = (np.interp(columns[0], *lid.T) for lid in eye.lids)
            opening = (rows > upper) & (rows < lower)
            maps = label_maps(opening, ~opening | (eye.mask == OCCLUDED))
            pupil, iris = (np.array([*circle, circle.radius, 0]) for circle in (eye.pupil, eye.iris))
            yield Example(eye.pixels, pupil, iris, maps, shut=openness < 0.5)


def _examples(split: Path, lashes_cut_out: bool) -> Iterator[Example]:
    masks = {path.stem: path for path in (split / "masks").rglob("*.*")}
    for path in sorted((split / "images").rglob("*.*")):
        grey, mask = (cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in (path, masks[path.stem]))
        example = label(grey, (mask > 127).astype(np.uint8), lashes_cut_out)
        if example:
            yield example


def label(grey: np.ndarray, mask: np.ndarray, lashes_cut_out: bool) -> Example | None:
    """None when no pair of ellipses explains the mask."""
    hull = cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(cv2.findNonZero(mask)), 1)
    pupil, iris = _ellipses(mask, hull)
    if min(pupil[3], iris[3]) < 0.7 * max(pupil[2], 1) or iris[3] < 0.8 * iris[2]:
        return None
    in_pupil, in_iris = (radial_field(grey.shape, shape[:2], stretch_of(shape)) for shape in (pupil, iris))
    if mask[(in_iris > 1.1) | (in_pupil < 0.85)].sum() > 0.01 * mask.sum():
        return None

    radius = iris[2:4].mean()
    near_pupil = in_pupil < 1 + 2 * EDGE_BAND * radius / pupil[3]
    opening = hull if lashes_cut_out else mask | (hull & near_pupil)
    grown = cv2.dilate(opening, _disc(3 * EDGE_BAND * radius))
    # Just outside the limbus, a mask does not say whether there is sclera or lid.
    lids_known = (in_iris < 1 - EDGE_BAND) | (opening > 0) | (grown == 0)
    opening = np.where(in_iris > 1 - EDGE_BAND, grown, opening)
    inside = (opening > 0) & ~near_pupil & (in_iris < 1 - EDGE_BAND)
    upper = np.arange(len(grey))[:, None] < iris[1] + 0.2 * radius
    lid, glints = opening == 0, _glints(grey, inside)
    # One kind of mask says where the lashes end but not where the lid is behind them; the other, the reverse.
    if lashes_cut_out:
        by_the_lashes = np.where(upper, *(cv2.dilate(hull, _disc(reach * radius)) for reach in (0.5, 0.12))) > 0
        hidden = lid | (inside & (mask == 0))
        return Example(
            grey, pupil, iris, label_maps(opening, hidden | glints, lids_known & ~(hidden & by_the_lashes), lids_known)
        )
    lashes = inside & _lashes(grey, inside, opening, iris)
    by_the_lid = cv2.dilate((lashes | (lid & (in_iris < 1))).astype(np.uint8), _disc(0.2 * radius)) > 0
    hidden = lid | lashes | glints
    return Example(grey, pupil, iris, label_maps(opening, hidden, lids_known, hidden | ~(by_the_lid & upper)))


def _ellipses(mask: np.ndarray, hull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre = np.array(cv2.minMaxLoc(cv2.distanceTransform(hull & (1 - mask), cv2.DIST_L2, 5))[3], float)
    steps = np.arange(0, max(mask.shape), 0.25)
    x, y = (centre[:, None, None] + DIRECTIONS.T[:, :, None] * steps).astype(np.float32)
    hits = cv2.remap(mask * 255, x, y, cv2.INTER_LINEAR) > 127
    seen = hits.any(1)
    inner = centre + DIRECTIONS * steps[hits.argmax(1), None]
    outer = centre + DIRECTIONS * steps[::-1][hits[:, ::-1].argmax(1), None]
    pupil = np.array(fit_robustly(inner, seen.astype(float), 0.06, 0.002))

    # Lids and the frame only ever cut inwards: start from the sides, then drop what lies inside the fit.
    free = seen & (outer > 1).all(1) & (outer < np.array(mask.shape[::-1]) - 2).all(1)
    iris = np.array(fit_robustly(outer, (free & (abs(DIRECTIONS[:, 1] - 0.2) < 0.5)).astype(float), 0.03, 1.0))
    for roundness in (0.05, 0.01, 0.003, 0.003):
        if iris[3] == 0:
            break
        reach = np.linalg.norm((outer - iris[:2]) @ np.linalg.inv(stretch_of(iris)), axis=1)
        iris = np.array(fit_robustly(outer, (free & (reach > 0.975)).astype(float), 0.04, roundness))
    return pupil, iris


def _lashes(grey: np.ndarray, inside: np.ndarray, opening: np.ndarray, iris: np.ndarray) -> np.ndarray:
    """Model-labelled: streaks darker than the lower iris ever is, that hang from the upper lid."""
    rows = np.arange(len(grey))[:, None]
    lower = inside & (rows > iris[1])
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.01 * iris[2])
    streaks = cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, np.ones((1, int(0.12 * iris[2]) | 1), np.uint8))
    darkest, usual = np.percentile(smooth[lower], [3, 50])
    dark = (smooth < 0.85 * darkest) | (streaks > max(np.percentile(streaks[lower], 98), 0.08 * usual)) & (
        smooth < usual
    )
    _, parts = cv2.connectedComponents((dark & inside).astype(np.uint8))
    by_the_lid = (cv2.erode(opening, _disc(0.15 * iris[2])) == 0) & (rows < iris[1])
    return np.isin(parts, np.unique(parts[by_the_lid])) & (parts > 0)


def _glints(grey: np.ndarray, inside: np.ndarray) -> np.ndarray:
    bright = (grey > 240) & (cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, _disc(8)) > 40) & inside
    return cv2.dilate(bright.astype(np.uint8), _disc(1)) > 0


def _disc(radius: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)


if __name__ == "__main__":
    typer.run(main)
