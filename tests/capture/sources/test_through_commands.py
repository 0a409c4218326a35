"""What a user sees of sources, through `irisgate run`."""

import json

import numpy as np
import pytest
from PIL import Image

from irisgate.capture.sources.rendered_eye import render_still


def run(cli, source, *options, status=0):
    done = cli("run", source, "--jsonl", "-", "--workers", 1, "--encoder", "none", *options, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def test_a_cut_video_gives_results_but_does_not_pass_for_complete(cli, tmp_path, pictures, write_video):
    path = write_video(tmp_path / "cut.mkv", pictures, g="1")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    results, log = run(cli, path, status=2)
    assert [result["frame"] for result in results] == list(range(len(results))) and len(results) >= 18
    assert "cut.mkv is cut off" in log.splitlines()[-1]


def test_an_emitter_that_lights_every_other_frame(cli, tmp_path, write_video):
    eyes = [render_still(exposure=(0.03, 1)[number % 2], seed=number).pixels for number in range(6)]
    np.save(tmp_path / "times.npy", 500 + np.arange(6) / 8)
    results, _ = run(cli, write_video(tmp_path / "blinking.mkv", eyes), "--timestamps", tmp_path / "times.npy")
    assert [result["reason"] for result in results] == ["too_dark", None] * 3
    assert len({result["eyes"][0]["track"] for result in results[1::2]}) == 1
    assert (results[4]["time"], results[4]["time_source"]) == (500.5, "timestamps")


def test_a_folder_with_a_photograph_and_a_bad_file(cli, tmp_path, eye):
    Image.fromarray(np.dstack([eye, eye // 2, 255 - eye])).save(tmp_path / "1 colour.jpg")
    (tmp_path / "2 bad.png").write_text("words")
    Image.fromarray(eye).save(tmp_path / "3 good.png")
    results, log = run(cli, tmp_path)
    assert results[1]["reason"] == "unreadable" and "not an image" in results[1]["detail"]
    assert results[2]["eyes"][0]["iris"]["radius"] == pytest.approx(105, abs=2)
    assert log.count("near-infrared") == 1
