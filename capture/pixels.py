"""From any array to grey pixels: colour, bit depth, orientation and the size limit."""

import os
from dataclasses import replace

import cv2
import numpy as np

from ..configs.source import SourceSettings
from ..errors import InputError
from .frame import Frame

MAX_PIXELS = 80_000_000  # above a 61-megapixel photograph and 8K video
SENSOR_DEPTHS = (8, 10, 12, 14, 16)
# Red and blue weigh the same, so that RGB and OpenCV's BGR give the same grey.
GREY_WEIGHTS = np.array([[0.25, 0.5, 0.25]])
# Spread of the hue, in 8-bit levels. A tint, as from a colour sensor under infrared, stays below it.
COLOUR_SPREAD = 10.0
COLOUR_WARNING = "the picture is in colour; irisgate is made for near-infrared, and dark irises may show no pupil"
COLOUR_STRIDE = 8


def frame_from_array(image: np.ndarray, bits: int | None = None) -> Frame:
    """Grey or colour, with or without alpha; integers of 8 to 16 bits, or floats from 0 to 1 or in whole levels."""
    if image is None or isinstance(image, str | os.PathLike):
        raise InputError(f"an image is an array, not {image!r}; read the file first, and check that it opened")
    image = np.asarray(image)
    if image.ndim not in (2, 3) or image.size == 0 or (image.ndim == 3 and image.shape[2] > 4):
        raise InputError(f"an image has the shape (height, width) or (height, width, 1 to 4), not {image.shape}")
    check_size(image.shape[1], image.shape[0])
    image = _unsigned(image)
    if image.ndim == 2 or image.shape[2] < 3:
        return with_depth(Frame(np.ascontiguousarray(np.atleast_3d(image)[..., 0])), bits)
    channels = np.ascontiguousarray(image[..., :3])
    frame = with_depth(Frame(cv2.transform(channels, GREY_WEIGHTS).reshape(image.shape[:2])), bits)
    return replace(frame, colour=is_colourful(channels, frame.bits))


def unreadable(fault: str) -> Frame:
    return Frame(np.zeros((1, 1), np.uint8), fault=fault)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{width}x{height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels a frame")


def depth_of(pixels: np.ndarray) -> int:
    """The smallest sensor depth that holds these values."""
    needed = int(pixels.max()).bit_length()
    return next(depth for depth in SENSOR_DEPTHS if depth >= needed)


def with_depth(frame: Frame, bits: int | None) -> Frame:
    """Say how many of a 16-bit frame's bits are in use; None infers it from this frame."""
    if frame.pixels.dtype == np.uint8:
        return frame
    bits = bits or depth_of(frame.pixels)
    pixels = np.minimum(frame.pixels, 255).astype(np.uint8) if bits == 8 else frame.pixels
    return replace(frame, pixels=pixels, bits=bits)


def oriented(frame: Frame, settings: SourceSettings) -> Frame:
    """Apply the `rotate` and `flip` settings."""
    if settings.rotate == 0 and settings.flip == "none":
        return frame
    axes = {"none": (), "horizontal": (1,), "vertical": (0,), "both": (0, 1)}[settings.flip]
    return replace(frame, pixels=np.ascontiguousarray(np.flip(np.rot90(frame.pixels, -settings.rotate // 90), axes)))


def is_colourful(channels: np.ndarray, bits: int = 8) -> bool:
    sample = channels[::COLOUR_STRIDE, ::COLOUR_STRIDE].reshape(-1, 3).astype(np.float32) / 2 ** (bits - 8)
    return bool(max(np.std(sample[:, 0] - sample[:, 1]), np.std(sample[:, 2] - sample[:, 1])) > COLOUR_SPREAD)


def _unsigned(image: np.ndarray) -> np.ndarray:
    if image.dtype in (np.uint8, np.uint16):
        return image
    if image.dtype.kind not in "uif":
        raise InputError(f"pixels must be numbers, not {image.dtype}")
    low, high = float(image.min()), float(image.max())
    if not 0 <= low <= high <= 65535:
        raise InputError(f"pixels must lie between 0 and 65535, not between {low:g} and {high:g}")
    if image.dtype.kind == "f":
        image = np.rint(image * 255.0 if high <= 1 else image)
    return image.astype(np.uint16)
