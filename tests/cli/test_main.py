"""Commands whose standard output is a pipe that nothing reads any more, as after `| head -1`."""

import json
import os
import re
import subprocess

import psutil
import pytest

from irisgate.capture.formats.recording import read_recording

pytestmark = pytest.mark.skipif(os.name != "posix", reason="broken pipes are POSIX's")

ROUTINE = re.compile(r"compiling|waiting for|frames, \S+/s|low space")  # what a slow or full machine adds to the log


@pytest.fixture(autouse=True)
def buffered(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.fixture
def head(irisgate_command, tmp_path):
    """Read one result of a run that has no end, and hang up. Returns its exit status and its log."""

    def run(*options):
        command = [*irisgate_command, "run", "demo", "--loop", "99999", "--workers", "1", "--jsonl", "-", *options]
        with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as process:
            try:
                assert json.loads(process.stdout.readline())["frame"] == 0
                children = process.children(recursive=True)
                process.stdout.close()
                status = process.wait(240)
            finally:
                if process.is_running():
                    process.kill()
            assert children and not any(child.is_running() for child in children)
            return status, [line for line in process.stderr if not ROUTINE.search(line)]

    return run


def test_a_run_ends_quietly(head):
    assert head() == (141, [])


def test_a_run_names_what_it_leaves_incomplete(head, tmp_path):
    status, log = head("--record", "rec", "--csv", "out.csv")
    assert (status, log[-1]) == (1, "irisgate: nothing reads standard output any more; left incomplete: rec, out.csv\n")
    assert "stopped early: nothing reads" in read_recording(tmp_path / "rec").warnings[0]


@pytest.mark.parametrize(("option", "unbuffered"), [("--version", ""), ("--version", "1"), ("--help", "")])
def test_whatever_prints_ends_quietly(irisgate_command, monkeypatch, option, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        done = subprocess.run([*irisgate_command, option], stdout=pipe, stderr=subprocess.PIPE, timeout=240)
    assert (done.returncode, done.stderr) == (141, b"")
