import csv
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import msgpack
import pytest

from tools.rigs.watched_run import WatchedRun, read_lines, write_awkward_clip


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return write_awkward_clip(tmp_path_factory.mktemp("clip") / "clip")


@pytest.fixture(scope="session")
def drain():
    """Every message of a plain SUB socket up to `end`, as (topic, map, buffers)."""

    def read(socket):
        messages = []
        while not messages or messages[-1][0] != "end":
            topic, fields, *buffers = socket.recv_multipart()
            messages.append((topic.decode(), msgpack.unpackb(fields), buffers))
        return messages

    return read


@pytest.fixture(scope="session")
def full_run(clip, drain, tmp_path_factory):
    """Eight loops of the clip on two workers, with every output, a waited-for subscriber and one that never reads."""
    folder = tmp_path_factory.mktemp("run")
    files = [part for name in ("jsonl", "csv", "templates", "record") for part in (f"--{name}", folder / name)]
    with WatchedRun(folder, clip, "--loop", 8, "--workers", 2, "--wait-for", 1, "--display", *files) as run:
        _never_reads = run.subscribe("frame", "result", rcvhwm=1, rcvbuf=4096)
        libraries = {
            role: " ".join(mapped.path for mapped in run.child(role).memory_maps())
            for role in ("capture", "recorder", "display")
        }
        messages = drain(run.subscribe("", rcvhwm=1))
        assert run.wait() == 0, run.log
        assert not run.orphans()
    with (folder / "csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    results = read_lines(folder / "jsonl")
    return SimpleNamespace(
        folder=folder, log=run.log, messages=messages, results=results, rows=rows, libraries=libraries
    )


@pytest.fixture(scope="session")
def sink(irisgate_command):
    @contextmanager
    def started(*arguments):
        command = [*irisgate_command, "sink", *map(str, arguments)]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                yield process
            finally:
                process.kill()

    return started
