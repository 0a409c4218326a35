import re
import time
import urllib.error

import cv2
import numpy as np
import pytest

from irisgate import Gallery
from irisgate.capture.sources.images import read_image
from tools.rigs.identity_services import KioskService, MatcherService
from tools.rigs.staged_camera import StagedCamera

expect = pytest.importorskip("playwright.sync_api").expect
NAME = "<img src=x onerror=alert(1)> 李雷 محمد"
WAIT = {"timeout": 90_000}
SETTINGS = """
identity = { watch = 0.3, timeout = 600 }
quality = { openness = [0.85, 1] }
stream = { workers = 1 }
source = { timeout = 60 }
"""


@pytest.fixture(scope="module")
def kiosk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kiosk")
    (folder / "quick.toml").write_text(SETTINGS)
    with StagedCamera() as camera, MatcherService(folder / "central.db", "--listen", "tcp://127.0.0.1:*") as matcher:
        options = "--matcher", matcher.endpoint, "--iso", folder / "records", "--config", folder / "quick.toml"
        with KioskService(camera.url, folder / "kiosk.db", *options) as service:
            service.camera, service.folder = camera, folder
            yield service
            service.process.terminate()
            assert service.process.wait(60) == 0
            assert "Traceback" not in service.kill()[1]


def test_the_person_s_token_opens_nothing_of_the_operator_s(kiosk, monkeypatch):
    monkeypatch.setattr(kiosk, "operator", kiosk.person.replace("/?", "/operator?"))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        kiosk.command("people")


def test_steps_out_of_turn_and_bad_commands_are_refused(kiosk):
    for action, fields in (("confirm", {}), ("save", {}), ("retry", {}), ("start", {"id": " "}), ("see", {})):
        with pytest.raises(urllib.error.HTTPError, match="400"):
            kiosk.command(action, **fields)


def test_a_day_at_the_kiosk(kiosk, open_page):
    person, operator = open_page(kiosk.person, 640, 480), open_page(kiosk.operator, 1000, 700)
    told = []
    person.on("websocket", lambda socket: socket.on("framereceived", lambda text: told.append(text)))
    person.reload()

    def shows(headline):
        expect(operator.locator("#headline")).to_contain_text(headline, **WAIT)

    def step_up(who):
        """Wait until the kiosk has seen the last person leave and this one arrive."""
        kiosk.camera.show(who, openness=0)
        expect(operator.locator("#verdict")).to_have_text(re.compile("No eye|closed"), **WAIT)
        kiosk.camera.show(who)
        expect(operator.locator("#verdict")).to_have_text("Good to enroll", **WAIT)

    kiosk.camera.show(0, x=-120, openness=0.6)
    expect(operator.locator("#metrics .bad", has_text="Openness")).to_contain_text("Fail", **WAIT)
    radius = operator.locator("#metrics .good", has_text="Iris radius")
    expect(radius).to_contain_text("Pass", **WAIT)
    expect(radius.locator(".value")).to_have_text(re.compile(r"^10\d$"), **WAIT)  # it is rendered at 105
    operator.fill("#id", NAME)
    operator.press("#id", "Enter")
    expect(person.locator("#instruction")).to_have_text("Open wider", **WAIT)
    preview = cv2.imdecode(np.frombuffer(person.locator("#preview").screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    middle = cv2.blur(preview, (9, 9))[preview.shape[0] * 2 // 5 : preview.shape[0] * 3 // 5]
    assert middle.min(axis=0).argmin() > preview.shape[1] / 2  # the pupil is on the camera's left

    kiosk.camera.show(0)
    shows("Left eye captured")
    operator.click("text=Same person")
    shows("The same eye again")
    assert kiosk.command("people")["count"] == 0
    step_up(1)
    operator.click("text=Retry")
    shows("Enrolled")
    expect(operator.locator("#people bdi")).to_have_text(NAME, **WAIT)
    expect(operator.locator("#id")).to_have_value("")
    assert sorted(read_image(path).side for path in (kiosk.folder / "records").iterdir()) == ["left", "right"]

    operator.fill("#id", NAME)
    operator.click("#enroll")
    expect(operator.locator("#complaint")).to_contain_text("already enrolled", **WAIT)
    operator.fill("#id", "someone else")
    operator.click("#enroll")
    shows("Already enrolled under another ID")

    operator.click("#identify")
    shows("Match, right eye")
    expect(operator.locator("#who")).to_have_text(NAME)
    assert operator.locator("img").count() == 0
    assert any('"done"' in text for text in told) and not any("onerror" in text for text in told)

    with Gallery(kiosk.folder / "central.db") as central:
        expect(operator.locator("#matcher")).to_have_text("Matcher up to date", **WAIT)
        assert central.people() == {NAME: ["left", "right"]}
        operator.click("#people button")
        operator.click("text=Remove for good")
        expect(operator.locator("#people")).to_have_text("Nobody yet", **WAIT)
        expect(operator.locator("#matcher")).to_have_text("Matcher up to date", **WAIT)
        assert central.people() == {}
    assert list((kiosk.folder / "records").iterdir()) == []


def test_a_clip_shorter_than_an_attempt_plays_in_a_loop(tmp_path):
    with KioskService("demo", tmp_path / "g.db", "--end", 0.5) as kiosk:
        kiosk.command("start", id="ann", eyes="right")
        deadline = time.monotonic() + 90
        while not (people := kiosk.command("people")["people"]) and time.monotonic() < deadline:
            time.sleep(0.1)
    assert people == [{"id": "ann", "sides": ["right"]}]
    with Gallery(tmp_path / "g.db", create=False) as gallery:
        assert gallery.people() == {"ann": ["right"]}
