"""Photograph both kiosk screens on the rendered eye, for docs/kiosk.png: python -m tools.kiosk_picture"""

import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import expect, sync_playwright

from irisgate import Gallery

from .rigs.identity_services import KioskService
from .rigs.synthetic_templates import random_template

PICTURE = Path(__file__).parents[1] / "docs" / "kiosk.png"
HEIGHT = 760
SCALE = 0.8


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        with Gallery(path := Path(folder, "people.db")) as gallery:
            for number in range(8):
                gallery.enroll(f"A-{20415 + number // 2}", random_template(number), "right" if number % 2 else "left")
        Path(folder, "slow.toml").write_text("identity = { watch = 6 }\nstream = { workers = 1 }")
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        with KioskService("demo", path, "--end", 2, "--config", Path(folder, "slow.toml")) as kiosk:
            pages = [browser.new_page(viewport={"width": width, "height": HEIGHT}) for width in (720, 1200)]
            for page, address in zip(pages, (kiosk.person, kiosk.operator), strict=True):
                page.goto(address)
            pages[1].fill("#id", "A-20419")
            pages[1].press("#id", "Enter")
            expect(pages[0].locator("#progress[aria-valuenow^='5']:not([aria-valuenow='5'])")).to_be_visible(
                timeout=60_000
            )
            shots = [cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR) for page in pages]
    picture = cv2.resize(np.hstack(shots), None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(PICTURE), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
