import numpy as np
import pytest

from irisgate.capture.sources.opening import open_source
from irisgate.capture.sources.timestamps import read_timestamps
from irisgate.configs.source import SourceSettings
from irisgate.errors import InputError

TIMES = [10.5, 10.525, 10.6]


@pytest.fixture(scope="module")
def clip(tmp_path_factory, pictures, write_video):
    return str(write_video(tmp_path_factory.mktemp("clip") / "eye0.mkv", pictures[:3]))


def times_in(tmp_path, text, encoding="utf-8", **settings):
    (path := tmp_path / "times.csv").write_bytes(text.encode(encoding))
    return read_timestamps(path, SourceSettings(**settings)).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "10.5\n10.525\n10.6",
        "\ufeffframe,Timestamp\r\n0,10.5\r\n1,10.525\r\n2,10.6\r\n,\r\n\r\n",
        "sep=;\nBild;Zeit\n0;10,5\n1;10,525\n2;10,6\n",
        "time\n10,5\n10,525\n10,6\n",
        'frame,time\n0,"10,5"\n1,"10,525"\n2,"10,6"\n',
        "Subject 7\nRate\t40\n\nframe\ttimeMs\n0\t10500\n1\t10525\n2\t10600\n",
        "frame,time\n-,ms\n0,10500\n1,10525\n2,10600\n",
        "# timestamps [seconds],pts\n1.05e+01,0\n1.0525e+01,1\n1.06e+01,2\n",
        "recording id,timestamp [ns]\nab,10500000000\nab,10525000000\nab,10600000000\n",
        "t (µs)\n10500000\n10525000\n10600000\n",
        "# timestamp format v2\n10500\n10525\n10600\n",
        "frame time\n0  10.5\n1  10.525\n2  10.6\n",
        "time\n00:00:10.500\n00:00:10.525\n00:00:10.600\n",
        "1970-01-01T01:00:10.5+01:00\n1970-01-01T01:00:10.525+01:00\n1970-01-01T01:00:10.6+01:00\n",
        "pupil,time\n#DIV/0!,10.5\n#N/A,10.525\n# a note\n3.1,10.6\n",
    ],
)
def test_tables_as_trackers_and_spreadsheets_save_them(tmp_path, text):
    assert times_in(tmp_path, text) == pytest.approx(TIMES)


def test_column_and_unit_can_be_given(tmp_path):
    text = "host time,Camera time\n1,10500\n2,10525\n3,10600\n"
    for column in ("camera time", "2"):
        assert times_in(tmp_path, text, timestamps_column=column, timestamps_unit="ms") == pytest.approx(TIMES)


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("host time,camera time\n1,2\n2,3\n", "utf-8", "--timestamps-column, one of 'host time', 'camera time'"),
        ("0,33\n1,66\n", "utf-8", "--timestamps-column, one of 1, 2"),
        ("0\n33\n66\n", "utf-8", "33 apart.*--timestamps-unit"),
        ("frame,time\n0,0.1\n1,n/a\n", "utf-8", "line 3: 'n/a' is not a time"),
        ("time\n0.1\n#REF!\n0.3\n0.4\n", "utf-8", "line 3: '#REF!' is not a time such as"),
        ("1.7E+09\n1.7E+09\n1.7E+09\n", "utf-8", "a spreadsheet may have rounded"),
        ("0.1\nnan\n", "utf-8", "frame 1 is nan"),
        ("time\n0.1\n", "utf-16", "save it as CSV UTF-8"),
        ("", "utf-8", "holds no times"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        times_in(tmp_path, text, encoding)


def test_npy_times_replace_the_containers_and_guide_start(tmp_path, clip, read):
    np.save(path := tmp_path / "eye0_timestamps.npy", TIMES)
    assert [(frame.time, frame.time_source) for frame in read(clip, timestamps=str(path))] == [
        (time, "timestamps") for time in TIMES
    ]
    assert [frame.number for frame in read(clip, timestamps=str(path), start=0.03)] == [2]


@pytest.mark.parametrize("count", [2, 4])
def test_a_count_that_is_off_by_one_is_refused_before_any_frame(tmp_path, clip, count):
    np.save(path := tmp_path / "times.npy", np.arange(count) / 30)
    with pytest.raises(InputError, match=f"holds {count} times, but .* has 3 frames"):
        open_source(clip, SourceSettings(timestamps=str(path)))


def test_a_step_back_keeps_the_order_and_is_warned_of(tmp_path, clip):
    np.save(path := tmp_path / "times.npy", [5.0, 5.2, 5.1])
    source = open_source(clip, SourceSettings(timestamps=str(path)))
    assert [(frame.number, frame.time) for frame in source.frames] == [(0, 5.0), (1, 5.2), (2, 5.1)]
    assert "first at frame 2" in source.warnings[0]


def test_arrays_that_are_not_times_are_refused_and_never_unpickled(tmp_path):
    path = tmp_path / "times.npy"
    for array in (np.array([{}, {}]), np.zeros((3, 2)), np.array(["a", "b"])):
        np.save(path, array)
        with pytest.raises(InputError, match=r"times\.npy"):
            read_timestamps(path, SourceSettings())
    np.save(path, np.arange(9.0))
    for length in (140, 20, 0):
        path.write_bytes(path.read_bytes()[:length])
        with pytest.raises(InputError, match="not a whole"):
            read_timestamps(path, SourceSettings())
