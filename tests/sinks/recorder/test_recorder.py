import json
import shutil

import numpy as np
import pytest

from irisgate.capture.formats.recording import read_recording
from irisgate.capture.frame import Frame
from irisgate.configs.stream import StreamSettings
from irisgate.errors import InputError, IrisgateError
from irisgate.pipeline.result import Reason, Result
from irisgate.pipeline.stream.outlet import Numbering
from irisgate.pipeline.stream.wire import Draft, frame_draft, unpack_stream
from irisgate.sinks.recorder.recorder import Recorder


def record(folder, warnings=None, missing=(), **settings):
    """Six frames, of which 1, 2 and 4 have an eye."""
    numbering = Numbering()
    with Recorder(folder, StreamSettings(**settings), ([] if warnings is None else warnings).append) as recorder:
        for number in range(6):
            frame = Frame(np.full((8, 8), number, np.uint8), number=number, time=number / 30, reset=number == 0)
            result = Result.rejected(frame, Reason.NO_IRIS).to_map() | {"eyes": [{}] * (number in (1, 2, 4))}
            for draft in [frame_draft(frame), Draft("result", result)][number in missing :]:
                recorder.take(unpack_stream(numbering.pack(draft)))
    return recorder


def test_accepted_mode_keeps_every_result_and_only_the_frames_with_an_eye(tmp_path):
    record(tmp_path, record_mode="accepted")
    assert [json.loads(line)["frame"] for line in (tmp_path / "frames.jsonl").read_text().splitlines()] == [*range(6)]
    frames = [(frame.number, frame.pixels[0, 0], frame.reset) for frame in read_recording(tmp_path).frames]
    assert frames == [(1, 1, True), (2, 2, False), (4, 4, True)]


def test_results_mode_writes_no_pixels(tmp_path):
    record(tmp_path, record_mode="results")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames.jsonl", "recording.json"]
    with pytest.raises(InputError, match="results only"):
        read_recording(tmp_path)


def test_a_result_is_never_stored_with_another_frames_pixels(tmp_path):
    assert record(tmp_path, missing=[3]).without_pixels == 1
    assert [frame.pixels[0, 0] for frame in read_recording(tmp_path).frames] == [0, 1, 2, 4, 5]


def test_low_space_is_warned_of_once_and_then_stops_it_cleanly(tmp_path):
    free_mb, warnings = shutil.disk_usage(tmp_path).free / 1e6, []
    assert record(tmp_path / "low", warnings, min_free_mb=max(free_mb - 2500, 0)).frames == 6
    assert len(warnings) == 1 and "low space" in warnings[0]
    with pytest.raises(IrisgateError, match="nearly full"):
        record(tmp_path / "full", min_free_mb=2 * free_mb)
    assert "nearly full" in read_recording(tmp_path / "full").warnings[0]
