"""`camera:N`: UVC cameras, through OpenCV."""

import os
import sys
from collections.abc import Generator
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...configs.source import SourceSettings
from ...errors import InputError, IrisgateError
from ..formats.picture import decode_pages
from ..frame import Frame
from ..pixels import frame_from_array
from ..source import Source
from .depth import CONTAINER_BITS, LIVE_LOOKAHEAD, with_steady_depth
from .readback import CameraClock, ignored_settings

LINUX = sys.platform == "linux"
# Named, so that OpenCV never tries the others in turn, each with its own units and timeouts.
BACKEND = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_ANY)
MANUAL_EXPOSURE = 1 if LINUX else 0  # V4L2_EXPOSURE_MANUAL; elsewhere the property is a switch
FOURCCS = {"GREY": "GREY" if LINUX else "Y800", "Y16": "Y16 ", "MJPEG": "MJPG", "YUYV": "YUYV" if LINUX else "YUY2"}
# Read unconverted, since OpenCV would turn these into 8-bit colour. Y16 does not say how many bits it uses.
GREY_DEPTHS = {"GREY": 8, "Y10": 10, "Y12": 12, "Y16": CONTAINER_BITS}
MAX_CAMERAS = 64
FAILED_READS = 3  # in a row; a single torn JPEG is common on a busy USB bus


def open_camera(spec: str, settings: SourceSettings) -> Source:
    if settings.pixel_format not in (None, *FOURCCS):
        raise InputError(f"{spec} takes the pixel formats {', '.join(FOURCCS)}, not {settings.pixel_format}")
    capture = _open(spec)
    _configure(capture, settings)
    actual = _read_back(capture)
    warnings = ignored_settings(spec, settings, actual)
    frames = _frames(capture, spec, actual, settings.bits)
    if settings.bits is None:
        frames = with_steady_depth(frames, warnings, LIVE_LOOKAHEAD)
    return Source(spec, frames, live=True, reconnects=True, details=actual, warnings=warnings)


def list_cameras() -> list[dict[str, Any]]:
    """Each camera that opens, with its present settings; on Linux also those that are there but will not open."""
    cameras = []
    for index in range(MAX_CAMERAS):
        node = Path(f"/sys/class/video4linux/video{index}")
        entry = {"source": f"camera:{index}", "name": _attribute(node / "name")}
        try:
            capture = _open(entry["source"])
        except IrisgateError as error:
            if not LINUX:
                break  # elsewhere cameras are numbered without gaps
            if _attribute(node / "index") == "0":  # a camera's further nodes carry metadata
                cameras.append(entry | {"problem": str(error)})
            continue
        cameras.append(entry | _read_back(capture))
        capture.release()
    return cameras


def _open(spec: str) -> cv2.VideoCapture:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    device = spec.removeprefix("camera:")
    if device != spec and not (device.isdecimal() and len(device) <= 3):
        raise InputError(f"{spec}: give a camera's number, as in camera:0; `irisgate cameras` lists them")
    capture = cv2.VideoCapture(spec, BACKEND) if device == spec else cv2.VideoCapture(int(device), BACKEND)
    if capture.isOpened():
        return capture
    node = Path(spec if device == spec else f"/dev/video{int(device)}")
    if not node.exists():
        raise InputError(f"{spec} was not found{'' if LINUX else ', or is in use'}; `irisgate cameras` lists cameras")
    if not os.access(node, os.R_OK | os.W_OK):
        raise IrisgateError(f"{spec}: no permission to use {node}; add this user to the group that owns it")
    raise IrisgateError(f"{spec} is in use by another program, or gives no video")


def _configure(capture: cv2.VideoCapture, settings: SourceSettings) -> None:
    fourcc = settings.pixel_format and int.from_bytes(FOURCCS[settings.pixel_format].encode(), "little")
    resize = settings.width or settings.height
    steps = (
        (cv2.CAP_PROP_FOURCC, fourcc),
        # OpenCV acts on a size only once it has both halves.
        (cv2.CAP_PROP_FRAME_WIDTH, resize and (settings.width or capture.get(cv2.CAP_PROP_FRAME_WIDTH))),
        (cv2.CAP_PROP_FRAME_HEIGHT, resize and (settings.height or capture.get(cv2.CAP_PROP_FRAME_HEIGHT))),
        (cv2.CAP_PROP_FPS, settings.rate),
        (cv2.CAP_PROP_FOURCC, fourcc),  # again, since a new size or rate can bring back another format
        (cv2.CAP_PROP_AUTO_EXPOSURE, None if settings.exposure is None else MANUAL_EXPOSURE),
        (cv2.CAP_PROP_EXPOSURE, settings.exposure),
        (cv2.CAP_PROP_GAIN, settings.gain),
    )
    for control, value in steps:
        if value is not None:
            capture.set(control, value)


def _read_back(capture: cv2.VideoCapture) -> dict[str, Any]:
    def control(identifier: int) -> float | None:
        value = capture.get(identifier)
        return None if LINUX and value < 0 else value  # DirectShow's exposures are negative powers of two

    fourcc = (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little").decode("latin-1")
    return {
        "width": int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)),
        "height": int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
        "rate": control(cv2.CAP_PROP_FPS),
        "pixel_format": {code: name for name, code in FOURCCS.items()}.get(fourcc, fourcc.strip(" \0") or None),
        "exposure": control(cv2.CAP_PROP_EXPOSURE),
        "gain": control(cv2.CAP_PROP_GAIN),
    }


def _frames(capture: cv2.VideoCapture, name: str, actual: dict[str, Any], bits: int | None) -> Generator[Frame]:
    depth = GREY_DEPTHS.get(actual["pixel_format"])
    # When a JPEG is torn, OpenCV's own decoding reports success and repeats the picture before it.
    if depth or (LINUX and actual["pixel_format"] == "MJPEG"):
        capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
    clock, number, failures = CameraClock(), 0, 0
    try:
        while failures < FAILED_READS:
            image = _read(capture, depth, actual["height"])
            failures = failures + 1 if image is None else 0
            if image is None:
                continue
            # Only V4L2 stamps its buffers, and the stamp is that of the frame last read.
            time, time_source = clock.time_of(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if LINUX else 0)
            frame = frame_from_array(image, bits or depth)
            yield replace(frame, source=name, number=number, time=time, time_source=time_source, reset=not number)
            number += 1
    finally:
        capture.release()
    raise IrisgateError(f"{name} stopped giving frames; it may have been unplugged")


def _read(capture: cv2.VideoCapture, depth: int | None, height: int) -> np.ndarray | None:
    """None for a frame that did not come, or not whole."""
    try:
        delivered, image = capture.read()
        if not delivered:
            return None
        if len(image) > 1:
            return image
        if depth is None:
            return next(decode_pages(BytesIO(image.tobytes())))
        return image.view(np.uint8 if depth == 8 else np.uint16).reshape(height, -1)  # a backend's bare buffer
    except (cv2.error, InputError, ValueError):
        return None


def _attribute(path: Path) -> str:
    return path.read_text(errors="replace").strip() if path.exists() else ""
