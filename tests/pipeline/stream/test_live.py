"""Live sources: freshness, the watchdog, and what an operator sees of them."""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from unittest.mock import Mock
from urllib.request import urlopen

import cv2
import pytest

from irisgate.capture.formats.recording import read_manifest, read_recording
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.settings import Settings
from irisgate.pipeline.stream.status import Status
from irisgate.pipeline.stream.watchdog import WatchedFeed
from tools.rigs.stream_servers import free_port
from tools.rigs.watched_run import WatchedRun, read_lines, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

# libfaketime 0.9.10 takes the monotonic deadline of `time.sleep` for a date, and makes it negative: EINVAL.
SLEEP_BY_SELECT = "import select, time\ntime.sleep = lambda seconds: select.select([], [], [], seconds) and None\n"
# Longer than any slow moment, and far shorter than a step of the clock.
PATIENT = """
source = { timeout = 600 }
stream = { workers = 1, stall_timeout = 600, worker_timeout = 600, frozen_timeout = 600 }
"""


@pytest.fixture
def camera():
    """MJPEG over HTTP. Its `mode` is "well", "frozen" or "unplugged"."""
    pictures = [cv2.imencode(".jpg", render_still(seed=seed).pixels[::2, ::2])[1].tobytes() for seed in range(5)]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if server.mode != "unplugged":
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
            number = 0
            with suppress(ConnectionError):
                while server.mode != "unplugged":
                    jpeg = pictures[(number := number + (server.mode == "well")) % len(pictures)]
                    self.wfile.write(
                        b"--frame\r\nContent-Length: %d\r\nContent-Type: image/jpeg\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
                    )
                    time.sleep(0.04)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.mode, server.url = "well", f"http://me:hunter2@127.0.0.1:{server.server_port}/video"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.mode = "unplugged"
        server.shutdown()


@pytest.fixture
def step_clock(monkeypatch, tmp_path):
    """Sets the wall clock of the programs that the test starts, and of their children, to so many days from now."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        pytest.skip("needs libfaketime")
    (folder := tmp_path / "clock").mkdir()
    (folder / "sitecustomize.py").write_text(SLEEP_BY_SELECT)

    def step(days):
        (folder / "next").write_text(f"{days:+}d")
        (folder / "next").replace(folder / "offset")

    step(0)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("LD_PRELOAD", str(library))
    monkeypatch.setenv("FAKETIME_TIMESTAMP_FILE", str(folder / "offset"))
    for switch in ("FAKETIME_NO_CACHE", "FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"):
        monkeypatch.setenv(switch, "1")
    return step


def test_a_run_and_its_recording_carry_on_through_every_kind_of_outage(camera, cli, tmp_path):
    results, recording, port = tmp_path / "results.jsonl", tmp_path / "rec", free_port()
    (config := tmp_path / "quick.toml").write_text("[source]\ntimeout = 2\n[stream]\nworkers = 1")
    options = "--jsonl", results, "--record", recording, "--metrics", port, "--log-json", "--config", config
    with WatchedRun(tmp_path, camera.url, *options) as run:

        def recovers_from(problem):
            lost = run.status(lambda status: status["source_state"] == "reconnecting")
            assert problem in lost["source_problem"]
            camera.mode = "well"
            run.status(lambda status: status["source_state"] == "streaming" and status["frames"] > lost["frames"] + 3)

        run.status(lambda status: status["frames"] > 3)
        assert "healthy" in cli("health", "--connect", run.endpoint, "--timeout", 60).stdout
        camera.mode = "unplugged"
        run.status(lambda status: status["source_problem"])
        assert "reconnecting" in cli("health", "--connect", run.endpoint, "--timeout", 60, status=1).stderr
        recovers_from("stopped giving frames")
        camera.mode = "frozen"
        recovers_from("frozen")
        run.child("capture").suspend()  # a read that never returns
        before = run.status(lambda status: status["restarts"]["capture"])["frames"]
        run.status(lambda status: status["frames"] > before + 3)
        with urlopen(f"http://127.0.0.1:{port}/metrics") as response:
            metrics = dict(line.rsplit(" ", 1) for line in response.read().decode().splitlines() if line[0] != "#")
        run.process.send_signal(signal.SIGTERM)
        assert run.wait() == 0, run.log

    lines = read_lines(results)
    assert all(a["frame"] < b["frame"] and a["time"] <= b["time"] for a, b in pairwise(lines))
    assert cli("run", recording, "--jsonl", "-").stdout == results.read_text()
    assert float(metrics["irisgate_reopened_total"]) >= 3 and float(metrics["irisgate_frames_total"]) > before
    assert (
        'irisgate_rejected_total{reason="no_iris"}' in metrics
        and 'irisgate_latency_seconds{quantile="0.99"}' in metrics
    )
    log = [json.loads(line) for line in run.log.splitlines()]
    assert sum("is reconnecting" in entry["message"] for entry in log) >= 3
    assert "hunter2" not in run.log + results.read_text() + (recording / "recording.json").read_text()
    assert "pupil" not in run.log
    assert "no heartbeat" in cli("health", "--connect", run.endpoint, "--timeout", 0.1, status=1).stderr


def test_a_run_and_its_recording_ignore_steps_of_the_wall_clock(camera, step_clock, tmp_path):
    results, recording = tmp_path / "results.jsonl", tmp_path / "rec"
    (config := tmp_path / "patient.toml").write_text(PATIENT)
    began, began_monotonic = time.time(), time.monotonic()
    with WatchedRun(
        tmp_path, camera.url, "--jsonl", results, "--record", recording, "--log-json", "--config", config
    ) as run:
        run.status(lambda status: status["recorded"])
        for days in (30, -30):
            step_clock(days)
            count = len(read_lines(results))
            wait_until(lambda: len(read_lines(results)) > count + 8 or run.process.poll() is not None)  # noqa: B023
        status = run.status()
        assert all("faketime" in str(process.memory_maps()) for process in run.family())
        run.process.send_signal(signal.SIGTERM)
        assert run.wait() == 0, run.log

    def days_ahead(stamp):
        return round((datetime.fromisoformat(stamp).timestamp() - began) / 86_400)

    lines, replay, manifest = read_lines(results), read_recording(recording), read_manifest(recording)
    assert (days_ahead(manifest.started), days_ahead(json.loads(run.log.splitlines()[-1])["time"])) == (0, -30)
    assert (status["started"], status["reopened"], sum(status["restarts"].values())) == (manifest.started, 0, 0)
    times = [began_monotonic, manifest.started_monotonic, *(line["time"] for line in lines), time.monotonic()]
    assert times == sorted(times)
    assert {(line["source"], line["time_source"]) for line in lines} == {
        (camera.url.replace("me:hunter2@", ""), "host")
    }
    assert [(frame.number, frame.time) for frame in replay.frames] == [(line["frame"], line["time"]) for line in lines]
    assert not replay.warnings


def test_a_lost_source_is_tried_at_doubling_intervals_of_up_to_a_second(monkeypatch, tmp_path):
    child = Mock(fate=None)
    monkeypatch.setattr("irisgate.pipeline.stream.feed.Child", lambda *_: child)
    feed = WatchedFeed("camera:0", 4, tmp_path, Settings(), Status(Settings().pipeline))
    child.receive.return_value, now, pauses = [["opened", "camera:0", True, True, None, {}]], 0.0, []
    feed.service({child.channel.fileno()}, now)
    child.receive.return_value = [["lost", "unplugged", 1]]
    for _ in range(6):
        lost = now
        child.channel.send.reset_mock()
        feed.service({child.channel.fileno()}, now)
        while not child.channel.send.called and now < 60:
            feed.service(set(), now := now + 1 / 64)
        pauses.append(now - lost)
    assert pauses == [0.125, 0.25, 0.5, 1, 1, 1]


def test_overload_drops_the_oldest_frames_counts_them_and_still_replays(clip, cli, drain, tmp_path):
    results, recording = tmp_path / "results.jsonl", tmp_path / "rec"
    options = "--realtime", "--loop", 3, "--workers", 1, "--wait-for", 1, "--jsonl", results, "--record", recording
    with WatchedRun(tmp_path, clip, *options, worker_timeout=600) as run:
        worker = run.child("worker")
        socket = run.subscribe("result", "status", "end")
        while socket.recv_multipart()[0] != b"result":
            pass
        worker.suspend()
        held = run.status(lambda status: status["dropped"] >= 30)  # past the cut at which the clip loops
        worker.resume()
        last = [fields for topic, fields, _ in drain(socket) if topic == "status"][-1]
        assert run.wait() == 0, run.log
    numbers = [line["frame"] for line in read_lines(results)]
    assert numbers == sorted(set(numbers)) and numbers[-1] == 89
    assert numbers[held["frames"] + 1] > held["frames"] + held["dropped"] / 2  # after the frame that the worker held
    assert len(numbers) + last["dropped"] == 90
    assert [frame.number for frame in read_recording(recording).frames] == numbers
    assert cli("run", recording, "--jsonl", "-").stdout == results.read_text()
