"""Against real servers on loopback, which each test starts."""

import shutil
import socket
import threading
import traceback
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import numpy as np
import pytest

from irisgate.capture.sources.names import escape_login, source_name
from irisgate.capture.sources.opening import open_source
from irisgate.configs.source import SourceSettings
from irisgate.errors import IrisgateError
from tools.checks.stream_recovery import interrupt_a_run
from tools.rigs.stream_servers import CAMERAS, PASSWORD, free_port

PATIENT = SourceSettings(timeout=60)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(params=CAMERAS)
def kind(request):
    if request.param == "rtsp" and not shutil.which("mediamtx"):
        pytest.skip("needs mediamtx on PATH")
    return request.param


def told(error):
    return "".join(traceback.format_exception(error))


def test_a_stream_gives_the_eye_until_its_server_stops(kind, eye):
    with CAMERAS[kind](free_port()) as url:
        source = open_source(url, PATIENT)
        frames = list(islice(source.frames, 5))
    assert source.live and source.reconnects
    assert all(np.abs(frame.pixels.astype(int) - eye).mean() < 3 for frame in frames)
    assert np.all(np.diff([frame.time for frame in frames]) > 0)
    assert frames[-1].time_source == {"mjpeg": "host", "rtsp": "container"}[kind]
    with pytest.raises(IrisgateError, match="stopped giving frames") as caught:
        list(source.frames)
    assert PASSWORD[:6] not in repr(source) + repr(frames) + told(caught.value)


def test_a_run_and_its_recording_outlast_the_server_and_hold_no_password(kind, tmp_path):
    outage = interrupt_a_run(kind, 1, tmp_path)
    assert outage.recorded == outage.results == sorted(set(outage.results))
    assert "reconnecting" in outage.log and outage.leaks == []


def test_a_wrong_password_is_named_but_not_shown(kind, read_to_fault):
    with CAMERAS[kind](free_port()) as url:
        _, error = read_to_fault(url.replace(PASSWORD, PASSWORD + "x"), timeout=60)
    assert "password is missing or wrong" in str(error) and PASSWORD[:6] not in told(error)


def test_a_refusing_or_silent_server_is_an_error_and_not_a_hang(read_to_fault):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        address = f"viewer:{PASSWORD}@127.0.0.1:{server.getsockname()[1]}/?pwd={PASSWORD[:6]}"
        errors = {"refused": read_to_fault(f"RTSP://{address}")[1]}
        server.listen()
        errors["no answer in time"] = read_to_fault(f"http://{address}", timeout=0.2)[1]
        errors["starts with one of"] = read_to_fault(f"rstp://{address}")[1]
        errors["no such file"] = read_to_fault(address)[1]
    for cause, error in errors.items():
        assert cause in str(error) and PASSWORD[:6] not in told(error)


def test_a_finished_file_on_a_server_ends(tmp_path, pictures, write_video):
    write_video(tmp_path / "clip.mkv", pictures[:5])
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        source = open_source(f"http://127.0.0.1:{server.server_port}/clip.mkv", PATIENT)
        with closing(source.frames):
            assert not source.live and len(list(source.frames)) == 5


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("rtsp://admin:hunter2@camera.invalid:554/a?x=1", "rtsp://camera.invalid:554/a?x=1"),
        ("rtsp://admin:hu/n@t#er?2@camera.invalid/a", "rtsp://camera.invalid/a"),
        ("rtsp:/admin:hunter2@camera.invalid", "rtsp:/camera.invalid"),
        ("http://camera.invalid/v.cgi?user=a&PWD=hunter2&x=1", "http://camera.invalid/v.cgi?user=a&PWD=***&x=1"),
        ("rtsp://camera.invalid/user=a_password=hunter2_channel=1", "rtsp://camera.invalid/user=a_password=***"),
        ("http://camera.invalid/v.cgi?pwd=hun@ter2", "http://***"),
        ("clips/eye@2x.mp4", "clips/eye@2x.mp4"),
        (r"C:\clips\eye@2x.mp4", r"C:\clips\eye@2x.mp4"),
    ],
)
def test_names_hold_no_secret(spec, name):
    assert source_name(spec) == name


@pytest.mark.parametrize(
    ("typed", "opened"),
    [
        ("rtsp://a:b/c#d@e@camera.invalid/1", "rtsp://a:b%2Fc%23d%40e@camera.invalid/1"),
        ("rtsp://a:b%40c@camera.invalid/1", "rtsp://a:b%40c@camera.invalid/1"),
        ("rtsp://a:5%z@camera.invalid/1", "rtsp://a:5%z@camera.invalid/1"),
        ("http://camera.invalid:80/eye@2x", "http://camera.invalid:80/eye@2x"),
    ],
)
def test_passwords_work_as_typed(typed, opened):
    assert escape_login(typed) == opened
