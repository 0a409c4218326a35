"""OpenCV's real V4L2 backend, on an emulated device."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from irisgate.capture.sources.readback import CameraClock

READ_TO_THE_END = """
import json, sys, numpy
from irisgate.capture.sources.opening import open_source
from irisgate.configs.source import SourceSettings
from irisgate.errors import IrisgateError

source, frames = open_source(sys.argv[1], SourceSettings(**json.loads(sys.argv[2]))), []
try:
    for frame in source.frames:
        frames.append(frame)
except IrisgateError as error:
    numpy.save(sys.argv[3], [frame.grey() for frame in frames])
    facts = [(frame.bits, frame.time, frame.time_source) for frame in frames]
    print(json.dumps({"details": source.details, "warnings": source.warnings, "frames": facts, "error": str(error)}))
"""


@pytest.fixture(scope="module")
def blinking(eye):
    """An emitter that lights every other frame, starting dark."""
    return [eye // 32, eye] * 3


@pytest.fixture(scope="module")
def emulated(tmp_path_factory, blinking):
    """The environment of a process that sees only emulated cameras."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs Linux and a C compiler")
    folder = tmp_path_factory.mktemp("uvc")
    code = Path(__file__).with_name("emulated_uvc.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-o", folder / "uvc.so", code], check=True)
    for number, grey in enumerate([blinking[1], *blinking]):  # OpenCV discards the first
        luma = np.rint(16 + grey * (219 / 255)).astype(np.uint8)
        frames = {
            "GREY-640": grey,
            "Y16 -640": grey.astype("<u2") << 4,
            "YUYV-640": np.dstack([luma, np.full_like(luma, 128)]),
            "MJPG-640": cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 100])[1],
            "YUYV-320": np.full((240, 320, 2), 128, np.uint8),
        }
        for name, data in frames.items():
            (folder / f"{name}-{number}").write_bytes(data.tobytes())
    (folder / "MJPG-640-7").write_bytes((folder / "MJPG-640-0").read_bytes()[:5000])  # torn, so it is left out
    shutil.copy(folder / "MJPG-640-0", folder / "MJPG-640-8")
    return os.environ | {"LD_PRELOAD": str(folder / "uvc.so"), "EMULATED_UVC": str(folder), "PYLON_CAMEMU": "1"}


@pytest.fixture
def capture(emulated, tmp_path):
    def run(spec="camera:7", **settings):
        command = [sys.executable, "-c", READ_TO_THE_END, spec, json.dumps(settings), tmp_path / "grey.npy"]
        done = subprocess.run(command, env=emulated, capture_output=True, text=True, timeout=120)
        assert done.stderr == ""
        return json.loads(done.stdout) | {"grey": np.load(tmp_path / "grey.npy")}

    return run


@pytest.mark.parametrize(
    ("pixel_format", "bits", "tolerance", "count"),
    [("GREY", 8, 0, 6), ("Y16", 12, 0, 6), ("YUYV", 8, 1, 6), ("MJPEG", 8, 2, 7)],
)
def test_each_format_gives_the_same_grey_until_unplugged(capture, blinking, pixel_format, bits, tolerance, count):
    run = capture(pixel_format=pixel_format, rate=60, exposure=40)
    assert run["warnings"] == [] and "unplugged" in run["error"] and len(run["frames"]) == count
    assert {"pixel_format": pixel_format, "rate": 60, "exposure": 40}.items() <= run["details"].items()
    for number, (depth, time, time_source) in enumerate(run["frames"][:6]):
        assert (depth, time_source) == (bits, "camera")
        assert time == pytest.approx(1000 + (number + 1) / 60, abs=1e-5)
        assert np.abs(run["grey"][number].astype(int) - blinking[number]).max() <= tolerance


def test_every_ignored_setting_is_reported(capture):
    run = capture("/dev/video7", width=300, rate=50, pixel_format="Y16", gain=3, rotate=90)
    assert run["grey"].shape[1:] == (320, 240)
    assert [warning.removeprefix("/dev/video7 ignored ") for warning in run["warnings"]] == [
        "width = 300 and uses 320",
        "rate = 50 and uses 60",
        "pixel_format = Y16 and uses YUYV",
        "gain = 3: it has no such control",
    ]


def test_the_command_lists_both_kinds(cli, emulated):
    pytest.importorskip("pypylon")
    listing = cli("cameras", env=emulated).stdout
    assert "camera:7  640x480 YUYV at 30 frames a second" in listing and "genicam:0815-0000" in listing
    assert "camera:7" in [camera["source"] for camera in json.loads(cli("cameras", "--json", env=emulated).stdout)]


@pytest.mark.parametrize(
    ("spec", "cause"), [("camera:999", "was not found"), ("camera:front", "give a camera's number")]
)
def test_a_camera_that_is_not_there(read_to_fault, spec, cause):
    assert cause in str(read_to_fault(spec)[1])


def test_a_clock_that_stalls_or_steps_back_is_carried_on_by_the_hosts():
    clock = CameraClock()
    times, sources = zip(*(clock.time_of(stated) for stated in (5e6, 0, 5e6, 3.0, 5e6 + 600)), strict=True)
    assert sources == ("camera", "host", "host", "host", "camera")
    assert list(times) == sorted(times)
