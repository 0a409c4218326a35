import subprocess
import sys
import time

import numpy as np
import pytest

from irisgate.capture.sources.opening import open_source
from irisgate.configs.settings import load_settings
from irisgate.configs.source import SourceSettings
from irisgate.errors import InputError


@pytest.fixture(scope="module")
def clip(tmp_path_factory, pictures, write_video):
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mkv", pictures[:10])


def test_start_and_end_keep_numbers_and_times(clip, read):
    frames = read(clip, start=0.12, end=0.24)
    assert [(frame.number, frame.time, frame.reset) for frame in frames] == [
        (3, 0.12, True), (4, 0.16, False), (5, 0.2, False),
    ]  # fmt: skip


def test_an_empty_stretch_is_refused(clip):
    with pytest.raises(InputError, match=r"the last frame is at 0\.36 s"):
        open_source(str(clip), SourceSettings(start=5))
    with pytest.raises(InputError, match="must come after start"):
        load_settings(source={"start": 2, "end": 1})


def test_loops_keep_rising_and_reset_the_tracker(clip, read, pictures):
    frames = read(clip, loop=3, start=0.2)
    assert [frame.number for frame in frames] == list(range(5, 20))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(5, 20) / 25)
    assert [frame.number for frame in frames if frame.reset] == [5, 10, 15]
    assert np.array_equal(frames[10].pixels, pictures[5])
    assert open_source(str(clip), SourceSettings(loop=3)).live is False


def test_realtime_is_live_and_never_early(clip):
    source = open_source(str(clip), SourceSettings(realtime=True))
    assert source.live and not source.reconnects
    began = time.monotonic()
    assert all(time.monotonic() - began >= frame.time - 0.02 for frame in source.frames)


def test_rotate_then_flip_and_both_are_in_the_details(clip, pictures):
    source = open_source(str(clip), SourceSettings(rotate=90, flip="horizontal"))
    assert np.array_equal(next(source.frames).pixels, pictures[0].T)
    assert source.details == {"rotate": 90, "flip": "horizontal"}


def test_file_options_are_refused_for_a_camera():
    with pytest.raises(InputError, match="are for files"):
        open_source("camera:999", SourceSettings(loop=2))


def test_importing_loads_no_decoder():
    code = "import sys, irisgate.capture.sources.opening; sys.exit(bool({'cv2', 'av', 'PIL'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
