"""Basler's real library, on its emulated camera."""

from contextlib import closing
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from irisgate.capture.sources.opening import open_source
from irisgate.configs.source import SourceSettings

pytest.importorskip("pypylon")


@pytest.fixture(autouse=True)
def emulator(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")


@pytest.fixture
def features(tmp_path, eye):
    """Writes a pylon feature file that feeds the emulator the rendered eye."""

    def write(**more):
        Image.fromarray(eye).save(tmp_path / "eye.png")
        values = {"TestImageSelector": "Off", "ImageFileMode": "On", "ImageFilename": tmp_path / "eye.png"} | more
        lines = ["# {05D8C294-F295-4dfb-9D01-096BD04049F4}", "# GenApi persistence file (version 3.1.0)"]
        (tmp_path / "eye.pfs").write_text(
            "\n".join(lines + [f"{name}\t{value}" for name, value in values.items()]) + "\n"
        )
        return str(tmp_path / "eye.pfs")

    return write


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_every_depth_gives_the_eye(features, eye, bits):
    settings = SourceSettings(genicam_features=features(), width=640, height=480, pixel_format=f"Mono{bits}")
    source = open_source("genicam:0", settings)
    with closing(source.frames):
        frames = list(islice(source.frames, 3))
    assert source.reconnects and source.warnings == []
    assert [(frame.number, frame.bits) for frame in frames] == [(number, bits) for number in range(3)]
    assert all(np.array_equal(frame.grey(), eye) for frame in frames)
    assert frames[0].time < frames[1].time < frames[2].time


def test_settings_are_read_back_and_a_refused_one_is_reported():
    settings = SourceSettings(width=60_000, height=480, rate=50, exposure=2500, gain=3, pixel_format="Mono14")
    source = open_source("genicam:0815-0000", settings)
    assert [source.details[name] for name in ("height", "rate", "exposure", "gain")] == pytest.approx(
        [480, 50, 2500, 3], rel=0.01
    )
    assert [warning.split()[2] for warning in source.warnings] == ["pixel_format", "width"]


def test_a_silent_camera_is_an_error_and_not_a_hang(features, read_to_fault):
    _, error = read_to_fault("genicam:0", genicam_features=features(TriggerMode="On"), timeout=0.2)
    assert "stopped giving frames" in str(error)


def test_a_wrong_name_or_feature_file(read_to_fault, tmp_path):
    assert "was not found" in str(read_to_fault("genicam:7")[1])
    assert "could not be applied" in str(read_to_fault("genicam:0", genicam_features=str(tmp_path / "none.pfs"))[1])
