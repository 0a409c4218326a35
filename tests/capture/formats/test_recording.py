import base64
import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irisgate.capture.formats.recording import read_recording
from irisgate.capture.formats.recording_writer import RecordingWriter
from irisgate.capture.frame import Frame
from irisgate.capture.slots import header_of
from irisgate.errors import InputError
from irisgate.pipeline.result import Reason, Result

# Two frames as version 1 wrote them. Every later release must read these.
VERSION_1 = {
    "recording.json": b'{"format":"irisgate-recording","version":1,"mode":"all","frames":2}',
    "frames.jsonl": (
        b'{"source":"a","frame":0,"time":0.5,"time_source":"file","width":2,"height":2,'
        b'"stored":{"segment":0,"pts":0,"crc32":2344191507,"bits":8,"reset":true,"side":null}}\n'
        b'{"source":"a","frame":2,"time":0.25,"time_source":"file","width":2,"height":2,'
        b'"stored":{"segment":0,"pts":1,"crc32":4157977918,"bits":8,"reset":true,"side":null}}\n'
    ),
    "video-000000.mkv": base64.b64decode(
        "GkXfo6NChoEBQveBAULygQRC84EIQoKIbWF0cm9za2FCh4EEQoWBAhhTgGcBAAAAAAACKRFNm3TAv4Rutv/QTbuLU6uEFUmpZlOsgaFNu4tT"
        "q4QWVK5rU6yB8U27jFOrhBJUw2dTrIIBVU27jFOrhBxTu2tTrIIB/OwBAAAAAAAAUwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFUmpZsu/hHJ9wlsq17GDD0JATYCNTGF2ZjYzLjE2"
        "LjEwMFdBjUxhdmY2My4xNi4xMDBzpJDDOb5PPOLmO5KOrlM5DL5cRImIQEWAAAAAAAAWVK5r37+ETaAMAK4BAAAAAAAAUNeBAXPFiCmxLBOS"
        "Wv3UnIEAIrWcg3VuZIiBAIaGVl9GRlYxg4EBI+ODhAJ7yGrgkbCBArqBAlSygQRVsIRVuYECVe6BAOwBAAAAAAAAAgAAElTDZ96/hDCLm/Bz"
        "c6BjwIBnyJpFo4dFTkNPREVSRIeNTGF2ZjYzLjE2LjEwMHNzsmPAi2PFiCmxLBOSWv3UZ8ihRaOIRFVSQVRJT05Eh5MwMDowMDowMC4wNDMw"
        "MDAwMDAAH0O2db+/hCSFS9zngQCjmYEAAICa6+0jpJJfW6M5+iPXBzRb4hIkp6CjmYEAAYCa6+0jpJJfW6M5+iPXBzRb4hIkPfQcU7trqL+E"
        "yj2jvbuPs4EAt4r3gQHxggG48IEJu4+zgQG3iveBAfGCAbjwgSQ="
    ),
}


def noise(number, shape=(48, 64), bits=8, **fields):
    pixels = np.random.default_rng(number).integers(0, 1 << bits, shape, np.uint8 if bits == 8 else np.uint16)
    return Frame(pixels, bits, "camera:0", number, **{"time": number / 30, "reset": False, **fields})


def write(folder, frames):
    writer = RecordingWriter(folder)
    for frame in frames:
        writer.add(Result.rejected(frame, Reason.NO_IRIS).to_map(), frame)
    return writer


def contents(frames):
    return [(header_of(frame), frame.pixels.tobytes()) for frame in frames]


FRAMES = st.fixed_dictionaries(
    {
        "shape": st.sampled_from([(1, 1), (7, 5), (48, 64)]),
        "bits": st.sampled_from([8, 8, 10, 16]),
        "time": st.sampled_from([0.0, 1e-7, 1.8e9]) | st.floats(allow_nan=False, allow_infinity=False),
        "reset": st.booleans(),
        "side": st.sampled_from([None, "left"]),
    }
)


@settings(max_examples=25)
@given(st.lists(FRAMES, max_size=8))
def test_any_sizes_depths_and_clock_steps_come_back_exactly(tmp_path_factory, kinds):
    folder, frames = tmp_path_factory.mktemp("rec"), [noise(3 * number, **kind) for number, kind in enumerate(kinds)]
    write(folder, frames).close()
    source = read_recording(folder)
    assert contents(source.frames) == contents(frames) and not source.warnings and source.length == len(frames)


def test_a_writer_that_is_killed_loses_less_than_a_second(tmp_path):
    frames = [noise(number, (8, 8)) for number in range(100)]
    writer = write(tmp_path / "rec", frames)
    left = shutil.copytree(tmp_path / "rec", tmp_path / "as it was left")
    writer.close()
    with (left / "frames.jsonl").open("ab") as index:
        index.write(b'{"source":"camera:0","fra')
    source = read_recording(left)
    read = contents(source.frames)
    assert len(read) > 70 and read == contents(frames)[: len(read)] and "was not closed" in source.warnings[0]


@pytest.mark.parametrize("harm", ["flip", "cut video", "cut index", "no video"])
def test_a_damaged_recording_yields_what_is_sound_and_does_not_pass_for_whole(tmp_path, harm):
    frames = [noise(number) for number in range(10)]
    write(tmp_path, frames).close()
    path = tmp_path / ("frames.jsonl" if harm == "cut index" else "video-000000.mkv")
    data = path.read_bytes()
    half = len(data) // 2
    path.write_bytes(data[:half] + (bytes(8) + data[half + 8 :] if harm == "flip" else b""))
    if harm == "no video":
        path.unlink()
    read = []
    with pytest.raises(InputError, match="is damaged"):
        read.extend(read_recording(tmp_path).frames)
    assert all(np.array_equal(frame.pixels, frames[frame.number].pixels) for frame in read)
    assert len(read) >= {"flip": 9, "no video": 0}.get(harm, 4)


def test_version_1_opens_and_a_later_version_is_refused(tmp_path):
    for name, data in VERSION_1.items():
        (tmp_path / name).write_bytes(data)
    read = [(frame.number, frame.time, frame.pixels.tolist()) for frame in read_recording(tmp_path).frames]
    assert read == [(0, 0.5, [[0, 1], [2, 3]]), (2, 0.25, [[252, 253], [254, 255]])]
    (tmp_path / "recording.json").write_text(json.dumps({"format": "irisgate-recording", "version": 2}))
    with pytest.raises(InputError, match="version 2"):
        read_recording(tmp_path)
