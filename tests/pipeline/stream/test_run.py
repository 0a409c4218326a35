"""`irisgate run` on files."""

import base64
import csv
import json
import os
import re
import signal
import socket
import stat
import subprocess
import threading
from collections import Counter
from contextlib import closing
from urllib.parse import urlsplit

import cv2
import numba
import numpy as np
import pytest

from irisgate.capture.formats.recording import read_recording
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.settings import load_settings
from irisgate.pipeline.gate.tracking import Gate
from irisgate.pipeline.process import process
from irisgate.pipeline.stream.warming import announce_compiling
from irisgate.pipeline.stream.watch import watch
from tools.rigs.watched_run import read_lines

WIRE_KEYS = {"protocol", "run", "seq", "captured"}


@pytest.fixture(scope="module")
def plain_loop(clip):
    settings = load_settings().pipeline
    gate = Gate(settings)
    return [(frame, process(frame, settings, gate.check(frame))) for frame in read_recording(clip).frames]


def test_each_frame_gets_the_result_of_a_plain_loop_in_order(full_run, plain_loop):
    assert [result["frame"] for result in full_run.results] == list(range(240))
    assert full_run.results[:30] == [result.to_map() for _, result in plain_loop]
    assert all(bool(result["eyes"]) != bool(result["reason"]) for result in full_run.results)
    assert 20 <= sum(bool(result["eyes"]) for result in full_run.results[:30]) <= 26  # the lids are shut in four


def test_a_replay_on_one_worker_is_identical_to_the_run_on_two(full_run, cli):
    replay = cli("run", full_run.folder / "record", "--workers", 1, "--jsonl", "-", "--config", "replay")
    assert replay.stdout == (full_run.folder / "jsonl").read_text()
    assert "240 frames" in replay.stderr


def test_a_replay_uses_the_recorded_method(clip, cli, tmp_path):
    options = "--end", 0.1, "--method", "pull-push", "--record", tmp_path / "rec"
    recorded = cli("run", clip, *options, "--jsonl", "-").stdout
    assert recorded and cli("run", tmp_path / "rec", "--jsonl", "-").stdout == recorded


def test_a_waited_for_subscriber_gets_everything_beside_one_that_never_reads(full_run, plain_loop):
    messages = [message for message in full_run.messages if message[0] != "status"]
    order = [topic for result in full_run.results for topic in ("frame", "result", *["template"] * len(result["eyes"]))]
    assert [topic for topic, _, _ in messages] == [*order, "end"]
    results = [fields for topic, fields, _ in messages if topic == "result"]
    assert [{key: fields[key] for key in fields.keys() - WIRE_KEYS} for fields in results] == full_run.results
    for topic, count in Counter(order).items():
        assert [fields["seq"] for name, fields, _ in messages if name == topic] == list(range(count))
        assert messages[-1][1]["counts"][topic] == count
    assert len({fields["run"] for _, fields, _ in full_run.messages}) == 1
    frames = [buffers for topic, _, buffers in messages if topic == "frame"]
    assert frames[:30] == [[frame.pixels.tobytes(), result.mask().tobytes()] for frame, result in plain_loop]


def test_templates_on_the_wire_and_in_the_file_are_the_pipelines(full_run, plain_loop):
    made = [[made.code.tobytes(), made.mask.tobytes()] for _, result in plain_loop for made in result.templates]
    sent = [buffers for topic, _, buffers in full_run.messages if topic == "template"]
    lines = read_lines(full_run.folder / "templates")
    assert sent[: len(made)] == made
    assert [[base64.b64decode(line["code"]), base64.b64decode(line["mask"])] for line in lines] == sent


def test_csv_has_a_row_for_each_eye_or_rejected_frame(full_run):
    for row, result in zip(full_run.rows, full_run.results, strict=True):
        assert (int(row["frame"]), row["reason"]) == (result["frame"], result["reason"] or "")
        assert row["pupil_radius"] == (str(result["eyes"][0]["pupil"]["radius"]) if result["eyes"] else "")


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_outputs_are_owner_only(full_run):
    outputs = [full_run.folder / name for name in ("jsonl", "csv", "templates", "record")]
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [*outputs, *outputs[-1].iterdir()])


def test_piped_output_is_plain_and_light_processes_stay_light(full_run):
    assert "240 frames in" in full_run.log and "recorded     240" in full_run.log and "\x1b" not in full_run.log
    for libraries in full_run.libraries.values():
        assert "numpy" in libraries and "numba" not in libraries and "onnxruntime" not in libraries


def test_watch_gives_whole_results_also_where_children_cannot_be_forked(clip, plain_loop):
    seen = []

    def read():
        with closing(watch(str(clip), load_settings(stream={"workers": 1}))) as sightings:
            seen.extend(sighting for sighting in sightings if sighting.frame)

    thread = threading.Thread(target=read)
    thread.start()
    thread.join()
    for sighting, (frame, result) in zip(seen, plain_loop, strict=True):
        assert np.array_equal(sighting.frame.pixels, frame.pixels)
        assert sighting.result.to_map() == result.to_map() and np.array_equal(sighting.result.mask(), result.mask())
        assert [made.code.tobytes() for made in sighting.result.templates] == [
            t.code.tobytes() for t in result.templates
        ]


def test_a_bad_image_gets_its_reason_and_names_stay_text(cli, tmp_path):
    (folder := tmp_path / "stills").mkdir()
    (folder / "=1+1,é.png").write_bytes(cv2.imencode(".png", render_still().pixels.astype(np.uint16) << 4)[1])
    (folder / "b.png").write_bytes(b"not a picture")
    done = cli("run", ".", "--csv", tmp_path / "out.csv", "--record", tmp_path / "rec", "--log-json", cwd=folder)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        good, bad = csv.DictReader(file)
    assert "=1+1,é.png" in good["source"] and not good["source"].startswith("=") and good["pupil_x"]
    assert bad["reason"] == "unreadable" and bad["detail"]
    assert [frame.fault for frame in read_recording(tmp_path / "rec").frames] == [None, bad["detail"]]
    summary = [json.loads(line) for line in done.stderr.splitlines()][-1]
    assert (summary["event"], summary["frames"], summary["reasons"]) == ("summary", 2, {"unreadable": 1})


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("missing.mp4 --jsonl new.jsonl --record rec", 2, "missing.mp4: no such file"),
        ("demo --jsonl new.jsonl --record rec --publish tcp://127.0.0.1:PORT", 1, "already in use"),
        ("demo --jsonl new.jsonl --record rec --display --port PORT", 1, "in use"),
        ("demo --jsonl kept", 2, "kept already exists"),
        ("kept --jsonl kept --overwrite", 2, "part of the input"),
        ("demo --jsonl same --csv same", 2, "a file of their own"),
        ("demo --record .", 2, "not an empty folder"),
        ("demo --wait-for 1", 2, "needs --publish"),
        ("demo --workers 0", 2, "stream.workers"),
    ],
)
def test_a_refused_run_says_why_in_one_line_and_leaves_no_output(cli, tmp_path, arguments, status, cause):
    (tmp_path / "kept").write_text("precious")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        arguments = arguments.replace("PORT", str(busy.getsockname()[1])).split()
        done = cli("run", *arguments, status=status, cwd=tmp_path)
    lines = [line for line in done.stderr.splitlines() if "compiling" not in line]
    assert done.returncode and len(lines) == 1 and cause in lines[0]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "precious")]


def test_presets():
    assert load_settings("kiosk").stream.record_mode == "results"
    assert not load_settings("replay").source.realtime


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_on_a_terminal_it_draws_progress_and_the_display_stays_up_until_ctrl_c(clip, irisgate_command):
    screen, terminal = os.openpty()
    command, shown = [*irisgate_command, "run", clip, "--display"], b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with (
        subprocess.Popen(command, env=os.environ | {"TERM": "xterm"}, **streams) as run,
        os.fdopen(screen, "rb", 0) as output,
    ):
        os.close(terminal)
        try:
            while b"Ctrl-C" not in shown:
                shown += output.read(4096)
            address = urlsplit(re.search(r"Display: (\S+)", shown.decode())[1])
            socket.create_connection((address.hostname, address.port)).close()
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 0
        finally:
            run.kill()
    assert "━" in shown.decode() and b"0 of 30 frames" in shown and b"30 frames in" in shown


def test_only_real_compiling_is_announced():
    kernel, said = numba.njit(lambda number: number + 1), []
    for _ in range(2):
        with announce_compiling(said.append):
            kernel(1)
    assert len(said) == 1 and "compiling" in said[0]
