"""What another camera would make of the same scene."""

import cv2
import numpy as np
from numpy.random import Generator

from irisgate.capture.formats.iso_export import EYELID_GREY, SCLERA_GREY

from .augment_eye import View

_NOISE = np.random.default_rng(0).standard_normal((512, 512), np.float32)


def photograph(scene: np.ndarray, rng: Generator, strength: float = 1.0) -> np.ndarray:
    """A square float scene, 0 to 1, as 8 bits: uneven light, exposure, tone curve, blur, haze and noise."""
    size = len(scene)
    light = np.exp(rng.normal(0, rng.uniform(0, 0.3) * strength, (3, 3))).astype(np.float32)
    scene = scene * cv2.resize(light, (size, size), interpolation=cv2.INTER_CUBIC)
    scene = cv2.pow(np.maximum(scene, 1e-4), float(np.exp(rng.normal(0, 0.35 * strength))))
    exposure = rng.uniform(0.25, 0.65) if rng.random() > 0.3 * strength else rng.uniform(0.07, 1.0)
    scene = scene * (exposure / (float(scene.mean()) + 1e-3))

    optics = rng.random()
    if optics < 0.3 * strength:
        scene = cv2.GaussianBlur(scene, (0, 0), size / 128 * (0.4 + rng.exponential(0.9)))
    elif optics < 0.36 * strength:
        scene = cv2.blur(scene, (int(rng.integers(1, 4)) * 2 + 1, 1)[:: rng.choice([1, -1])])
    elif optics > 0.88:
        scene = scene + (scene - cv2.blur(scene, (3, 3))) * rng.uniform(0.3, 1.5)
    if rng.random() < 0.3:
        haze = rng.uniform(-0.15, 0.55) * strength
        scene = scene * (1 - haze) + haze * min(exposure, 0.7)

    top, left = rng.integers(0, len(_NOISE) - size, 2)
    scene = scene + _NOISE[top : top + size, left : left + size] * (rng.exponential(0.014) * exposure * strength)
    return cv2.convertScaleAbs(np.clip(scene, 0, min(rng.uniform(0.85, 1.6), 1)), alpha=255)


def masked_for_record(grey: np.ndarray, view: View, rng: Generator) -> np.ndarray:
    """An ISO "cropped and masked" image: sclera and lids painted flat."""
    rows, columns = np.indices(grey.shape)
    seen = view.opening * view.iris > 0.5
    bend = (columns - view.centre[0]) ** 2 / view.radius
    upper, lower = rows - bend * rng.uniform(0, 0.4), rows + bend * rng.uniform(0, 0.4)
    between = (upper >= upper[seen].min(initial=np.inf)) & (lower <= lower[seen].max(initial=0))
    lid = np.where(view.iris > 0, 1 - view.opening, cv2.blur(1.0 - between, (2, 2))) * (rng.random() < 0.8)
    painted = grey * rng.uniform(0.3, 1) * view.iris + SCLERA_GREY * (1 - view.iris)
    return cv2.convertScaleAbs(painted * (1 - lid) + EYELID_GREY * lid)


def cut_by_frame(grey: np.ndarray, centre: np.ndarray, radius: float, rng: Generator) -> np.ndarray:
    """Repeat the edge past a made-up frame border, as a crop does past a real one. Returns where the frame is."""
    inside = np.ones(grey.shape, np.float32)
    size = len(grey)
    for turned, flags, middle in (
        (grey, inside, centre[1]),
        (grey[::-1], inside[::-1], size - 1 - centre[1]),
        (grey.T, inside.T, centre[0]),
        (grey.T[::-1], inside.T[::-1], size - 1 - centre[0]),
    ):
        if rng.random() < 0.4:
            border = int(np.clip(middle - radius * rng.uniform(0.35, 1.3), 0, size // 2))
            turned[:border], flags[:border] = turned[border], 0
    return inside
