"""From a decoded video frame to upright, full-range grey."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange

from ..frame import Frame
from ..pixels import COLOUR_SPREAD, COLOUR_STRIDE, frame_from_array, with_depth
from .depth import CONTAINER_BITS

VIDEO_BLACK, VIDEO_WHITE = 16, 235  # limited range, at 8 bits


def grey_frame(picture: VideoFrame, bits: int | None, look_for_colour: bool) -> Frame:
    """The luma plane is the grey picture already, so most formats need no conversion at all."""
    layout = picture.format
    depth = layout.components[0].bits
    if layout.is_rgb or layout.has_palette or layout.is_bayer:
        colour = picture.to_ndarray(format="rgb24" if depth <= 8 else "rgb48le")
        return frame_from_array(colour, bits or CONTAINER_BITS)
    is_grey = len(layout.components) < 3
    # Untagged YUV is limited by convention, and untagged grey is full.
    limited = picture.color_range == ColorRange.MPEG or not (is_grey or picture.color_range == ColorRange.JPEG)
    if layout.is_big_endian or not layout.name.startswith(("yuv", "gray", "nv")) or depth > CONTAINER_BITS:
        depth, limited = (8 if depth <= 8 else CONTAINER_BITS), False
        picture = picture.reformat(format="gray" if depth == 8 else "gray16le", dst_color_range=ColorRange.JPEG)
    luma = _plane(picture, 0, depth)
    frame = Frame(_full_range(luma, depth) if limited else luma.copy())
    if look_for_colour and len(picture.planes) >= 3:
        spread = max(_plane(picture, index, depth)[::COLOUR_STRIDE, ::COLOUR_STRIDE].std() for index in (1, 2))
        # A chroma value is about half of a difference between colour channels.
        frame = replace(frame, colour=bool(2 * spread / 2 ** (depth - 8) > COLOUR_SPREAD))
    return with_depth(frame, bits or depth)


def display_matrix(picture: VideoFrame) -> np.ndarray | None:
    """The rotation tag, to the nearest quarter turn. It can mirror too, which `VideoFrame.rotation` does not tell."""
    tag = picture.side_data.get("DISPLAYMATRIX")
    return None if tag is None else np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].astype(float)


def upright(frame: Frame, matrix: np.ndarray | None) -> Frame:
    if matrix is None:
        return frame
    (a, b), (c, d) = matrix  # a pixel at (x, y) is shown at (a x + c y, b x + d y)
    pixels, across, down = (frame.pixels.T, c, b) if abs(b) > abs(a) else (frame.pixels, a, d)
    return replace(frame, pixels=np.ascontiguousarray(pixels[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]))


def expand_limited_range(luma: np.ndarray) -> np.ndarray:
    gain = 255 / (VIDEO_WHITE - VIDEO_BLACK)
    return cv2.addWeighted(luma, gain, luma, 0, -VIDEO_BLACK * gain)


def _plane(picture: VideoFrame, index: int, depth: int) -> np.ndarray:
    plane = picture.planes[index]
    values = np.frombuffer(plane, np.uint8 if depth == 8 else np.uint16)  # pyright: ignore  # a plane is a buffer
    values = values.reshape(plane.height, -1)[:, : plane.width]
    return values[::-1] if plane.line_size < 0 else values


def _full_range(luma: np.ndarray, depth: int) -> np.ndarray:
    return expand_limited_range(luma) if depth == 8 else _deep_expansion(depth).take(luma, mode="clip")


@cache
def _deep_expansion(depth: int) -> np.ndarray:
    levels = np.array([VIDEO_BLACK, VIDEO_WHITE]) << (depth - 8)
    return np.rint(np.interp(np.arange(2**depth), levels, (0, 2**depth - 1))).astype(np.uint16)
