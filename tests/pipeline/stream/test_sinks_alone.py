"""Sinks as programs of their own, and the client in the protocol's page."""

import re
import subprocess
import sys
from pathlib import Path

from irisgate.capture.formats.recording import read_recording
from tools.rigs.stream_servers import free_port
from tools.rigs.watched_run import WatchedRun, read_lines

PROTOCOL_PAGE = Path(__file__).parents[3] / "docs" / "protocol.md"


def pictures(recording):
    return [(frame.number, frame.time, frame.pixels.tobytes()) for frame in read_recording(recording).frames]


def test_recorders_the_encoder_and_the_documented_client_lose_nothing(clip, full_run, sink, tmp_path):
    route = f"tcp://127.0.0.1:{free_port()}"
    client = re.search(r"```python\n(import msgpack.*?)```", PROTOCOL_PAGE.read_text(), re.DOTALL)[1]
    with (
        sink("recorder", "--connect", route, "--acknowledged", "--out", tmp_path / "acknowledged") as first,
        WatchedRun(tmp_path, clip, "--encoder", "none", "--wait-for", 3, "--record-via", route) as run,
        sink("recorder", "--connect", run.endpoint, "--out", tmp_path / "subscribed") as second,
        sink("encoder", "--connect", run.endpoint, "--out", tmp_path / "templates") as encoder,
    ):
        client = client.replace("tcp://127.0.0.1:5555", run.endpoint)
        printed = subprocess.run([sys.executable, "-c", client], capture_output=True, text=True, timeout=240).stdout
        assert run.wait() == 0, run.log
        for process in (first, second, encoder):
            assert process.wait(240) == 0, process.stderr.read()
    assert [int(line.split()[0]) for line in printed.splitlines()] == list(range(30))
    assert pictures(tmp_path / "acknowledged") == pictures(tmp_path / "subscribed") == pictures(clip)
    expected = [line for line in read_lines(full_run.folder / "templates") if line["frame"] < 30]
    assert read_lines(tmp_path / "templates") == expected


def test_a_size_cap_ends_the_run_with_an_error_and_a_whole_recording(clip, cli, tmp_path):
    done = cli("run", clip, "--record", tmp_path / "rec", "--record-max-mb", 0.5, status=1)
    assert "size cap of 0.5 MB" in done.stderr.splitlines()[-1]
    assert sum(path.stat().st_size for path in (tmp_path / "rec").iterdir()) <= 500_000
    kept = pictures(tmp_path / "rec")
    assert kept and kept == pictures(clip)[: len(kept)]
    assert "size cap" in read_recording(tmp_path / "rec").warnings[0]
