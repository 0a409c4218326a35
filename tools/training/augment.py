"""Random training crops: open eyes, shut eyes, and things that are neither."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from . import augment_eye as eye
from .augment_camera import cut_by_frame, masked_for_record, photograph
from .examples import Example, radial_field, stretch_of

# An eye is open when this share of its pupil shows, and shut below the lesser one; between them either answer will do.
OPEN_SHARE, SHUT_SHARE = 0.45, 0.2
GENTLE_SHARE = 0.4  # of the crops stay close to what the camera saw, where the finest accuracy is learned


class Framing(NamedTuple):
    size: int  # pixels
    width: float  # iris radii
    shift: float  # spread of the centre, in iris radii
    zoom: float  # spread of the scale, as a logarithm


class Crop(NamedTuple):
    grey: np.ndarray
    view: eye.View
    in_frame: np.ndarray
    pupil_showing: float


def eye_crop(example: Example, framing: Framing, rng: Generator) -> Crop:
    view, in_frame = _posed(example, framing, rng)
    gentle = rng.random() < GENTLE_SHARE
    if not example.shut and not gentle:
        _alter(view, rng)
    if rng.random() < 0.05:
        for layer in (*view.layers(), in_frame):
            layer[:] = layer[::-1].copy()  # eye trackers mount one of their cameras upside down
        view.centre[1] = framing.size - 1 - view.centre[1]
    grey = photograph(view.grey, rng, 0.4 if gentle else 1)
    if not example.shut and rng.random() < 0.05:
        grey = masked_for_record(grey, view, rng)
    if rng.random() < 0.15:
        in_frame *= cut_by_frame(grey, view.centre, view.radius, rng)
    showing = 0.0 if example.shut else float((view.pupil * view.opening).sum() / (view.pupil.sum() + 1e-6))
    return Crop(grey, view, in_frame, showing)


def background_crop(image: np.ndarray, x: float, y: float, width: float, size: int, rng: Generator) -> np.ndarray:
    turn = cv2.getRotationMatrix2D((x, y), rng.normal(0, 15), size / width)
    turn[:, 2] += (size / 2 - x, size / 2 - y)
    scene = cv2.warpAffine(image, turn, (size, size), borderMode=cv2.BORDER_REPLICATE).astype(np.float32) / 255
    return photograph(scene[:, :: rng.choice([1, -1])], rng)


def drawn_decoy(backdrop: np.ndarray, rng: Generator) -> np.ndarray:
    """Discs and rings, plain or over a picture: round and dark, but no eye."""
    size = len(backdrop)
    scene = backdrop.copy() if rng.random() < 0.4 else np.full_like(backdrop, rng.integers(60, 256))
    x, y = (size / 2 + rng.normal(0, size / 40, 2)).astype(int).tolist()
    radius, shade = size * rng.uniform(0.22, 0.42), float(scene.mean())
    for _ in range(rng.choice([0, 1, 2, 2, 2, 2, 3])):
        shade *= rng.uniform(0.05, 0.8) if rng.random() < 0.85 else 1.5
        outline = -1 if rng.random() < 0.75 else int(rng.integers(1, size // 10))
        cv2.circle(scene, (x, y), int(radius), shade, outline, cv2.LINE_AA)
        radius *= rng.uniform(0.25, 0.65)
    if rng.random() < 0.25:
        cv2.circle(scene, (x + int(rng.normal(0, size / 25)), y + int(rng.normal(0, size / 25))), size // 50, 255, -1)
    return scene if rng.random() < 0.3 else photograph(scene.astype(np.float32) / 255, rng)


def _posed(example: Example, framing: Framing, rng: Generator) -> tuple[eye.View, np.ndarray]:
    size = framing.size
    roll = rng.normal(0, 0.14 if rng.random() < 0.85 else 0.45)
    linear = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]]) * [rng.choice([1, -1]), 1]
    off_axis = rng.random() < 0.25 and example.iris[3] > 0.85 * example.iris[2]
    linear = stretch_of(np.array([0, 0, 1, rng.uniform(0.55 if off_axis else 0.92, 1), rng.uniform(0, 180)])) @ linear
    care = 1 if rng.random() < 0.8 else 2.2  # now and then the gate is well off
    radius = size / framing.width * np.exp(rng.normal(0, framing.zoom * care))
    linear *= radius / np.linalg.svd(linear @ stretch_of(example.iris), compute_uv=False).mean()
    target = (size - 1) / 2 + rng.normal(0, framing.shift * care, 2) * radius
    offset = target - linear @ example.pupil[:2]
    warp = np.column_stack([linear, offset])

    grey = cv2.warpAffine(example.grey, warp, (size, size), borderMode=cv2.BORDER_REPLICATE).astype(np.float32) / 255
    maps = cv2.warpAffine(example.maps, warp, (size, size), borderMode=cv2.BORDER_REPLICATE)
    in_frame = cv2.warpAffine(np.ones_like(example.grey), warp, (size, size)).astype(np.float32)
    discs = []
    for shape in (example.pupil, example.iris):
        field = radial_field(grey.shape, linear @ shape[:2] + offset, linear @ stretch_of(shape))
        discs.append(np.clip((1 - field) * float(radius * shape[2:4].mean() / example.radius) + 0.5, 0, 1))
    labels = (layer.astype(np.float32) / 255 for layer in cv2.split(maps))
    return eye.View(grey, *discs, *labels, linear @ example.iris[:2] + offset, float(radius)), in_frame


def _alter(view: eye.View, rng: Generator) -> None:
    if rng.random() < 0.3:
        eye.dilate(view, rng.uniform(0.17, 0.75))
    eye.retint(view, rng)
    if rng.random() < 0.5:
        eye.draw_glints(view, rng)
    line = eye.lid_line(view, rng) if rng.random() < 0.45 else None
    if line is not None:
        if rng.random() < 0.6:
            line = eye.lower_lid(
                view, line, view.radius * (rng.uniform(0, 0.7) if rng.random() < 0.8 else rng.uniform(0.7, 1.8))
            )
        if rng.random() < 0.6:
            eye.darken_lid(view, line, rng)
        if rng.random() < 0.7:
            eye.draw_lashes(view, line, rng)
    if rng.random() < 0.07:
        eye.draw_frame(view, rng)
