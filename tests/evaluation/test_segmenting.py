import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.settings import Settings
from irisgate.errors import InputError
from irisgate.evaluation.segmenting import find_stills, segment_stills


@pytest.fixture(scope="module")
def segmented(cli, eye_set, tmp_path_factory):
    out = tmp_path_factory.mktemp("segmented") / "out"
    done = cli("segment", "images", "--out", out, "--overlays", "--workers", 2, cwd=eye_set)
    return out, [json.loads(line) for line in (out / "results.jsonl").read_bytes().splitlines()], done.stderr


def test_each_image_gets_one_result_in_order_and_a_bad_one_gets_its_reason(segmented):
    _, results, said = segmented
    assert [result["frame"] for result in results] == list(range(11))
    assert [Path(result["source"]).stem for result in results[:5]] == ["0-0", "0-1", "0-2", "blank", "broken"]
    assert [len(result["eyes"]) for result in results] == [1, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1]
    assert results[4]["reason"] == "unreadable"
    assert "broken.png" in said
    assert "an eye in 9 of 11 images" in said


def test_masks_and_overlays_mirror_the_folders(segmented, eye_set):
    out = segmented[0]
    mask, truth = (np.array(Image.open(path)) for path in (out / "masks/眼/2-1.png", eye_set / "masks/眼/2-1.bmp"))
    assert set(np.unique(mask)) <= {0, 128, 255}
    assert np.count_nonzero(mask & truth) / np.count_nonzero(mask | truth) > 0.85
    assert not np.array(Image.open(out / "masks/=1+1/blank.png")).any()
    overlay = np.array(Image.open(out / "overlays/眼/2-1.png"))
    assert (overlay[..., 0] != overlay[..., 1])[mask == 255].mean() > 0.95
    assert all(path.stat().st_mode & 0o077 == 0 for path in (out, *out.rglob("*.*")))


def test_outputs_are_not_overwritten(cli, segmented, eye_set):
    out = segmented[0]
    before = (out / "results.jsonl").read_bytes()
    assert "--overwrite" in cli("segment", eye_set / "images/眼", "--out", out, status=2).stderr
    assert (out / "results.jsonl").read_bytes() == before


def test_every_page_of_a_tiff_gets_a_result_and_a_mask(tmp_path):
    cv2.imwritemulti(str(tmp_path / "pages.tif"), [render_still(x=x).pixels for x in (-40, 40)])
    out = tmp_path / "out"
    for overwrite in (False, True):  # the second time, the first one's masks lie inside the input
        (done,) = segment_stills(find_stills([tmp_path], out), out, Settings(), False, overwrite)
    assert [result["eyes"][0]["pupil"]["x"] for result in done.results] == pytest.approx([280, 360], abs=2)
    assert sorted(path.name for path in (out / "masks").iterdir()) == ["pages.picture-2.png", "pages.png"]


@pytest.mark.parametrize(
    ("files", "given", "cause"),
    [
        (["a/eye.png", "a/eye.jpg"], ["a"], "would both be"),
        (["a/eye.png", "b/eye.png"], ["a", "b"], "would both be"),
        (["a/notes.txt"], ["a"], "no images"),
        ([], ["absent"], "no such file"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, files, given, cause):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=cause):
        find_stills([tmp_path / name for name in given], tmp_path / "out")
