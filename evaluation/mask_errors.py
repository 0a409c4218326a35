"""How far a mask is from its label."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from ..capture.sources.images import list_images, read_image
from ..configs.source import SourceSettings
from ..errors import InputError
from ..pipeline.eye import USABLE

# The least mask value that is iris. Labels of a `region` leave lashes and glints in; `usable` ones cut them out.
CONVENTIONS = {"region": 1, "usable": USABLE}
POOR_IOU = 0.8


class MaskError(NamedTuple):
    iou: float
    pixel_error: float  # share of the picture's pixels that are wrong
    boundary_error: float | None  # pixels; None unless both masks have an outline


NOTHING_READ = dict.fromkeys(CONVENTIONS, MaskError(0.0, 1.0, None))


def find_labels(folder: Path, images: Sequence[Path], root: Path) -> tuple[list[Path | None], int]:
    """Each image's label, at the same place under `folder` or else by its stem; and how many labels are left over."""
    labels = list_images(folder, recursive=True)
    by_stem: dict[str, list[Path]] = defaultdict(list)
    by_place: dict[Path, list[Path]] = defaultdict(list)
    for label in labels:
        by_stem[label.stem].append(label)
        by_place[label.parent.relative_to(folder) / label.stem].append(label)
    places = [image.parent.relative_to(root) / image.stem for image in images]
    mirrored = any(place in by_place for place in places)

    found: list[Path | None] = []
    owners: dict[Path, Path] = {}
    for image, place in zip(images, places, strict=True):
        candidates = by_place[place] if mirrored else by_stem[image.stem]
        if len(candidates) > 1:
            raise InputError(f"{candidates[0]} and {candidates[1]} could both be the mask of {image}")
        if candidates and owners.setdefault(candidates[0], image) != image:
            raise InputError(f"{candidates[0]} could be the mask of both {owners[candidates[0]]} and {image}")
        found.append(candidates[0] if candidates else None)
    if not owners:
        raise InputError(f"no mask under {folder} is named like an image under {root}, such as {images[0].stem}.png")
    return found, len(labels) - len(owners)


def read_label(path: Path, shape: tuple[int, ...], settings: SourceSettings) -> np.ndarray:
    """Iris is the light part: over 127, or 1 in a file of zeros and ones."""
    frame = read_image(path, SourceSettings(rotate=settings.rotate, flip=settings.flip))
    if frame.fault:
        raise InputError(f"cannot read the mask {path}: {frame.fault}")
    label = frame.pixels.astype(np.uint8) * 255 if frame.pixels.max() == 1 else frame.grey()
    return cv2.resize(label, shape[::-1]) > 127


def compare_masks(mask: np.ndarray, label: np.ndarray) -> dict[str, MaskError]:
    left, top, width, height = cv2.boundingRect(mask | label.view(np.uint8))
    if not width:
        return dict.fromkeys(CONVENTIONS, MaskError(1.0, 0.0, None))
    mask_part, label_part = (whole[top : top + height, left : left + width] for whole in (mask, label))
    errors = {}
    for name, least in CONVENTIONS.items():
        ours = mask_part >= least
        both, either = np.count_nonzero(ours & label_part), np.count_nonzero(ours | label_part)
        iou = both / either if either else 1.0
        errors[name] = MaskError(float(iou), float(either - both) / mask.size, _boundary_error(ours, label_part))
    return errors


def mask_errors(errors: Sequence[MaskError]) -> dict[str, float]:
    figures = {
        "mean_iou": round(fmean(error.iou for error in errors), 4),
        "under_0.8_pct": round(100 * fmean(error.iou < POOR_IOU for error in errors), 2),
        "pixel_error_pct": round(100 * fmean(error.pixel_error for error in errors), 3),
    }
    if distances := [error.boundary_error for error in errors if error.boundary_error is not None]:
        figures["boundary_error_px"] = round(fmean(distances), 2)
    return figures


def _boundary_error(ours: np.ndarray, label: np.ndarray) -> float | None:
    """The mean distance from each outline to the other."""
    if not (ours.any() and label.any()):
        return None
    first, second = _outline(ours), _outline(label)
    return fmean(
        float(cv2.distanceTransform((~other).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)[one].mean())
        for one, other in ((first, second), (second, first))
    )


def _outline(area: np.ndarray) -> np.ndarray:
    inner = cv2.erode(area.view(np.uint8), np.ones((3, 3), np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return area & (inner == 0)
