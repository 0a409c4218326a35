"""The two networks: one that maps a crop around the iris, and a far smaller one that screens doubtful crops."""

from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import onnxruntime
from numba import njit

from ...gate.shrinking import square

MODEL = Path(__file__).with_name("network.onnx")
SCREEN_MODEL = Path(__file__).with_name("screen.onnx")
CROP_SIZE, SCREEN_SIZE = 128, 32  # pixels
CROP_WIDTH = 3.0  # iris radii
WORTH_MAPPING = 0.03  # chance of an open eye, at or below which the network stops half way; built into its file
LEAST_SPREAD = 0.05  # in square roots of grey levels; keeps the noise of a blank crop from being blown up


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
    maps: np.ndarray  # (4, CROP_SIZE, CROP_SIZE) logits; empty if not WORTH_MAPPING
    chances: list[float]  # of each Scene
    scale: float  # frame pixels per map pixel
    origin: tuple[float, float]  # where in the frame the map's first pixel is


def predict(grey: np.ndarray, x: float, y: float, radius: float) -> Prediction:
    maps, chances = _run(MODEL, cut_crop(grey, x, y, radius, CROP_SIZE))
    scale = CROP_WIDTH * radius / CROP_SIZE
    reach = scale * (CROP_SIZE - 1) / 2
    return Prediction(maps.transpose(2, 0, 1), chances[0].tolist(), scale, (x - reach, y - reach))


def chance_of_eye(grey: np.ndarray, x: float, y: float, radius: float) -> float:
    """A rough opinion, at a tenth of the cost of `predict`, on whether an eye is there, open or shut."""
    return _run(SCREEN_MODEL, cut_crop(grey, x, y, radius, SCREEN_SIZE))[0].item()


def cut_crop(grey: np.ndarray, x: float, y: float, radius: float, size: int) -> np.ndarray:
    return square(grey, x, y, CROP_WIDTH * radius, size)


@njit(cache=True, nogil=True, fastmath=True)
def standardised(crop: np.ndarray) -> np.ndarray:
    levels, toned = crop.ravel(), np.empty(crop.size, np.float32)
    total = squares = 0.0
    for k in range(len(levels)):
        toned[k] = np.sqrt(np.float32(levels[k] + 4))  # keeps a dark iris from vanishing beside a glint
        total, squares = total + toned[k], squares + (levels[k] + 4)
    mean = total / len(levels)
    gain = 1 / (np.sqrt(max(squares / len(levels) - mean * mean, 0.0)) + LEAST_SPREAD)
    for k in range(len(levels)):
        toned[k] = (toned[k] - np.float32(mean)) * np.float32(gain)
    return toned.reshape(crop.shape)


def _run(model: Path, crop: np.ndarray) -> list[np.ndarray]:
    return cast(list[np.ndarray], _session(model).run(None, {"crop": standardised(crop)[None, None]}))


@cache
def _session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model.read_bytes(), options, providers=["CPUExecutionProvider"])
