"""The small network: a crop around the iris in; four maps and a verdict out."""

from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import numpy as np
import onnxruntime

MODEL = Path(__file__).with_name("network.onnx")
CROP_SIZE = 128  # pixels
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
    scale = CROP_WIDTH * radius / CROP_SIZE
    left, top = x - scale * (CROP_SIZE - 1) / 2, y - scale * (CROP_SIZE - 1) / 2
    # Sampled twice as finely and then averaged, so that lashes do not alias.
    warp = np.array([[scale / 2, 0, left - scale / 4], [0, scale / 2, top - scale / 4]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(grey, warp, (2 * CROP_SIZE, 2 * CROP_SIZE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    crop = cv2.resize(fine, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)
    maps, chances = cast(list[np.ndarray], _session().run(None, {"crop": standardised(crop)[None, None]}))
    return Prediction(maps[0], chances[0], scale, (left, top))


def standardised(crop: np.ndarray) -> np.ndarray:
    toned = cv2.LUT(crop, _TONE_CURVE)
    mean, spread = (value.item() for value in cv2.meanStdDev(toned))
    toned -= mean
    toned *= 1 / (spread + _LEAST_SPREAD)
    return toned


@cache
def _session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(MODEL.read_bytes(), options, providers=["CPUExecutionProvider"])
