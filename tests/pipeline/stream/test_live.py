"""Live sources: freshness, the watchdog, and what an operator sees of them."""

import json
import signal
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.request import urlopen

import cv2
import pytest

from irisgate.capture.formats.recording import read_recording
from irisgate.capture.sources.rendered_eye import render_still
from tools.rigs.stream_servers import free_port
from tools.rigs.watched_run import WatchedRun, read_lines

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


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


def test_overload_drops_the_oldest_frames_counts_them_and_still_replays(clip, cli, drain, tmp_path):
    results, recording = tmp_path / "results.jsonl", tmp_path / "rec"
    options = "--realtime", "--loop", 3, "--workers", 1, "--wait-for", 1, "--jsonl", results, "--record", recording
    with WatchedRun(tmp_path, clip, *options, worker_timeout=600) as run:
        worker = run.child("worker")
        socket = run.subscribe("result", "status", "end")
        while socket.recv_multipart()[0] != b"result":
            pass
        worker.suspend()
        run.status(lambda status: status["dropped"] >= 30)  # past the cut at which the clip loops
        worker.resume()
        last = [fields for topic, fields, _ in drain(socket) if topic == "status"][-1]
        assert run.wait() == 0, run.log
    numbers = [line["frame"] for line in read_lines(results)]
    assert numbers == sorted(set(numbers)) and numbers[-1] == 89
    assert len(numbers) + last["dropped"] == 90
    assert [frame.number for frame in read_recording(recording).frames] == numbers
    assert cli("run", recording, "--jsonl", "-").stdout == results.read_text()
