import numpy as np
import pytest

from irisgate.capture.pixels import frame_from_array
from irisgate.errors import InputError

RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16)


@pytest.mark.parametrize(
    "image",
    [
        RAMP[..., None],
        np.asfortranarray(RAMP),
        np.dstack([RAMP] * 3),
        np.dstack([RAMP] * 3 + [RAMP.T]),
        RAMP.astype(np.int64),
        RAMP / 255,
        RAMP.astype(np.float32),
        RAMP.astype(np.uint16) << 2,
        (RAMP.astype(np.uint16) * 257).astype(">u2"),
    ],
)
def test_any_array_of_the_same_picture(image):
    grey = frame_from_array(image).grey()
    assert np.array_equal(grey, RAMP) and grey.dtype == np.uint8 and grey.flags.c_contiguous


def test_rgb_and_bgr_agree_and_are_marked_as_colour():
    rgb = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    assert np.array_equal(frame_from_array(rgb).pixels, frame_from_array(rgb[..., ::-1]).pixels)
    assert frame_from_array(rgb).colour


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "read the file first"),
        (np.zeros((0, 4)), "shape"),
        (np.zeros((3, 48, 64)), "shape"),
        (np.full((4, 4), np.nan), "between"),
        (np.full((4, 4), -1), "between"),
        (np.full((4, 4), "a"), "numbers"),
        (np.broadcast_to(0.0, (20_000, 20_000)), "limit of 80 megapixels"),
    ],
)
def test_what_is_not_a_picture(image, cause):
    with pytest.raises(InputError, match=cause):
        frame_from_array(image)
