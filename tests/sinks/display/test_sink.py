import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
import zmq

from irisgate.capture.frame import Frame
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.pipeline import PipelineSettings
from irisgate.pipeline.process import process
from irisgate.pipeline.stream.wire import frame_draft, pack

LINGERING_DISPLAY = """
import sys
from irisgate.configs.settings import Settings
from irisgate.sinks.display.sink import run_display
run_display(sys.argv[1], Settings(), linger=True, ready=lambda address: print(address, flush=True))
assert not {"numba", "onnxruntime"} & sys.modules.keys()
"""
COLOURED_PIXELS = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    .reduce((sum, red, at, all) => sum + (at % 4 == 0 && Math.abs(red - all[at + 2]) > 100), 0)"""
MARKUP = "<img src=x onerror=alert(1)>"


@contextmanager
def printing_an_address(command):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as program:
        try:
            yield program, program.stdout.readline().split()[-1]
        finally:
            program.terminate()


@pytest.fixture(scope="module")
def publisher():
    """A socket that sends what a test says, and the address of a display that listens to it."""
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        endpoint = f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}"
        socket.linger, socket.rcvtimeo = 0, 90_000
        with printing_an_address([sys.executable, "-c", LINGERING_DISPLAY, endpoint]) as (display, address):
            while socket.recv() != b"\x01end":
                pass
            yield socket, address
        assert display.returncode == 0


@pytest.fixture
def send(publisher, request):
    """Each test is a new run."""
    return lambda topic, *buffers, **fields: publisher[0].send_multipart(
        pack(topic, {"run": request.node.name, "seq": 0, **fields}, *buffers)
    )


def send_frame(send, pixels, number=0):
    frame = Frame(pixels, number=number, time=number / 30)
    result = process(frame, PipelineSettings(encoder="none"))
    draft = frame_draft(frame, result.mask().tobytes())
    send("result", **result.to_map())
    send("preview", *draft.buffers, **draft.fields, result=result.to_map())
    return result


def wait_for_state(page, name):
    page.locator("#state", has_text=name).wait_for()


def test_a_page_opened_after_the_end_shows_the_last_frame_and_the_trace(publisher, send, open_page):
    for number in range(4):
        result = send_frame(send, render_still(dilation=0.3 + 0.05 * number).pixels, 15 * number)
    send("end", counts={}, outcome="complete", error=None)
    page = open_page(publisher[1])
    wait_for_state(page, "Ended")
    assert page.inner_text("#position").startswith("frame 45 · 1.50 s")
    assert float(page.inner_text("#diameters").split()[0]) == pytest.approx(2 * result.eyes[0].pupil.radius, abs=0.06)
    assert page.locator("#sheets canvas").is_visible()
    assert page.eval_on_selector("#trace", COLOURED_PIXELS) > 500
    assert page.eval_on_selector("#frame", COLOURED_PIXELS) > 500
    for layer in ("Contours", "Lids", "Mask"):
        page.get_by_label(layer, exact=True).uncheck()
    assert page.eval_on_selector("#frame", COLOURED_PIXELS) == 0


def test_two_eyes_then_none_at_every_window_size(publisher, send, open_page):
    page = open_page(publisher[1])
    pair = np.hstack([render_still(1, scale=0.8).pixels, render_still(2, scale=0.8).pixels])
    send_frame(send, pair)
    page.get_by_text("Left eye").wait_for()
    assert page.locator(".metric").first.locator(".reading").count() == 2
    send_frame(send, pair * 0, 1)
    page.locator("#rejection", has_text="Too dark").wait_for()
    assert page.locator("#sheets canvas:visible").count() == 0
    for width, height in ((360, 740), (900, 600), (1920, 1080)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width


def test_the_sources_state_is_shown_and_its_words_stay_text(publisher, send, open_page):
    page = open_page(publisher[1])
    send("status", source=MARKUP, source_state="reconnecting", source_problem=MARKUP, warnings=[MARKUP])
    wait_for_state(page, "Reconnecting")
    assert page.get_by_text(MARKUP).count() == 3
    wait_for_state(page, "Stale")
    send("end", counts={}, outcome="failed", error="the disk is full")
    page.locator("#notice", has_text="the disk is full").wait_for()


def test_the_page_follows_a_real_run_and_notices_when_it_is_gone(irisgate_command, open_page):
    command = [*irisgate_command, "run", "demo", "--display", "--realtime", "--loop", "99", "--workers", "1"]
    with printing_an_address(command) as (run, address):
        page = open_page(address)
        page.get_by_text("Fit to enroll").wait_for()
        assert page.inner_text("#source") == "demo"
        assert page.request.get(address.partition("?")[0]).status == 403
        run.kill()
    wait_for_state(page, "Disconnected")
