"""Frames and masks as `EyeView` in eye.js takes them."""

from typing import Any

import cv2
import numpy as np

from ...pipeline.eye import OCCLUDED, USABLE

MAX_SIDE = 1280  # pixels; a larger frame is shrunk, and still drawn in the frame's coordinates
JPEG_QUALITY = 88
_TINTS = np.zeros((256, 1, 4), np.uint8)  # BGRA, as --iris and --occluded in theme.css
_TINTS[USABLE], _TINTS[OCCLUDED] = (191, 212, 45, 44), (133, 113, 251, 150)


def describe_picture(grey: np.ndarray, mask: np.ndarray | None = None) -> dict[str, Any]:
    height, width = grey.shape
    if (scale := MAX_SIDE / max(height, width)) < 1:
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    picture = {"width": width, "height": height, "image": encode_jpeg(grey), "mask": None}
    if mask is not None and (box := cv2.boundingRect(mask))[2]:
        left, top, box_width, box_height = box
        tinted = _TINTS[mask[top : top + box_height, left : left + box_width], 0]
        picture["mask"] = {"left": left, "top": top, "image": encode_png(tinted)}
    return picture


def encode_jpeg(image: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def encode_png(image: np.ndarray) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()
