import numpy as np
import pytest
from PIL import Image

from irisgate.configs.source import SourceSettings
from irisgate.errors import InputError
from irisgate.evaluation.mask_errors import compare_masks, find_labels, read_label

LABEL = np.pad(np.ones((40, 40), bool), 30)


def test_the_two_conventions_differ_in_what_is_occluded():
    mask = LABEL.astype(np.uint8) * 255
    mask[30:40, 30:70] = 128
    errors = compare_masks(mask, LABEL)
    assert errors["region"] == (1, 0, 0)
    assert errors["usable"][:2] == (0.75, 0.04)


def test_boundary_error_is_the_distance_between_outlines():
    wider = np.pad(np.full((46, 46), 255, np.uint8), 27)
    assert compare_masks(wider, LABEL)["region"].boundary_error == pytest.approx(3, abs=0.1)
    assert compare_masks(wider * 0, LABEL)["region"] == (0, 0.16, None)


@pytest.mark.parametrize(
    "saved",
    [
        LABEL,
        LABEL.astype(np.uint8),
        LABEL.astype(np.uint16),
        LABEL.astype(np.uint16) * 255,
        LABEL.astype(np.uint16) * 65535,
        np.dstack([LABEL.astype(np.uint8) * 255] * 3),
        LABEL[::2, ::2].astype(np.uint8) * 255,
    ],
)
def test_a_label_reads_the_same_however_it_was_saved(tmp_path, saved):
    Image.fromarray(saved).save(tmp_path / "label.png")
    assert np.array_equal(read_label(tmp_path / "label.png", LABEL.shape, SourceSettings()), LABEL)


def test_labels_are_found_by_place_or_else_by_stem(tmp_path):
    for name in ("mirrored/a/1.tiff", "mirrored/b/1.tiff", "mirrored/c/1.tiff", "flat/1.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    root = tmp_path / "images"
    images = [root / "a/1.jpg", root / "a/2.jpg", root / "b/1.jpg"]
    mirrored = [tmp_path / "mirrored/a/1.tiff", None, tmp_path / "mirrored/b/1.tiff"]
    assert find_labels(tmp_path / "mirrored", images, root) == (mirrored, 1)
    assert find_labels(tmp_path / "flat", images[:2], root) == ([tmp_path / "flat/1.png", None], 0)
    with pytest.raises(InputError, match="mask of both"):
        find_labels(tmp_path / "flat", images, root)
    with pytest.raises(InputError, match="no mask"):
        find_labels(tmp_path / "flat", images[1:2], root)
