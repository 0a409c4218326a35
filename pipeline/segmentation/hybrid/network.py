"""The two networks: one that maps a crop around the iris, and a far smaller one that screens doubtful crops."""

from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import numpy as np
import onnxruntime

MODEL = Path(__file__).with_name("network.onnx")
SCREEN_MODEL = Path(__file__).with_name("screen.onnx")
CROP_SIZE, SCREEN_SIZE = 128, 32  # pixels
CROP_WIDTH = 3.0  # iris radii
# Square roots keep a dark iris from vanishing beside a glint when the crop is standardised.
_TONE_CURVE = np.sqrt(np.arange(256, dtype=np.float32) + 4)
_LEAST_SPREAD = 0.05  # on that curve; keeps the noise of a blank crop from being blown up


class Map(IntEnum):
    PUPIL = 0  # the whole disc, hidden parts included
    IRIS = 1  # the same for the limbus
    OPENING = 2  # between the lids
    OCCLUDED = 3  # by a lid, lash, shadow or glint


class Scene(IntEnum):
    OPEN_EYE = 0
    SHUT_EYE = 1
    NO_EYE = 2


class Prediction(NamedTuple):
    maps: np.ndarray  # (4, CROP_SIZE, CROP_SIZE) logits
    chances: np.ndarray  # of each Scene
    scale: float  # frame pixels per map pixel
    origin: tuple[float, float]  # where in the frame the map's first pixel is


def predict(grey: np.ndarray, x: float, y: float, radius: float) -> Prediction:
    maps, chances = _run(MODEL, cut_crop(grey, x, y, radius, CROP_SIZE))
    scale = CROP_WIDTH * radius / CROP_SIZE
    return Prediction(maps[0], chances[0], scale, (x - scale * (CROP_SIZE - 1) / 2, y - scale * (CROP_SIZE - 1) / 2))


def chance_of_eye(grey: np.ndarray, x: float, y: float, radius: float) -> float:
    """A rough opinion, at a twentieth of the cost of `predict`, on whether an eye is there, open or shut."""
    return _run(SCREEN_MODEL, cut_crop(grey, x, y, radius, SCREEN_SIZE))[0].item()


def cut_crop(grey: np.ndarray, x: float, y: float, radius: float, size: int) -> np.ndarray:
    # Sampled twice as finely and then averaged, so that lashes do not alias.
    step = CROP_WIDTH * radius / (2 * size)
    warp = np.array([[step, 0, x - step * (size - 0.5)], [0, step, y - step * (size - 0.5)]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(grey, warp, (2 * size, 2 * size), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA)


def standardised(crop: np.ndarray) -> np.ndarray:
    toned = cv2.LUT(crop, _TONE_CURVE)
    mean, spread = (value.item() for value in cv2.meanStdDev(toned))
    toned -= mean
    toned *= 1 / (spread + _LEAST_SPREAD)
    return toned


def _run(model: Path, crop: np.ndarray) -> list[np.ndarray]:
    return cast(list[np.ndarray], _session(model).run(None, {"crop": standardised(crop)[None, None]}))


@cache
def _session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model.read_bytes(), options, providers=["CPUExecutionProvider"])
