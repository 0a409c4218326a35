"""Photograph the display during a run. With no arguments, this remakes docs/display.png from the rendered eye.

python -m tools.display_picture [SOURCE] [--frame N] [--size 1280x760] [--out FILE]
"""

import argparse
import io
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from PIL import Image
from playwright.sync_api import Browser, Playwright, sync_playwright

REACHED = """frame => {
    const shown = document.getElementById("position").textContent.match(/frame ([0-9,]+)/);
    return shown && +shown[1].replaceAll(",", "") >= frame;
}"""


def launch_browser(driver: Playwright) -> Browser:
    return driver.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def live_display(source: str, loops: int) -> Iterator[tuple[psutil.Process, str]]:
    """A run at the source's own pace, and its display's address."""
    command = [sys.executable, "-m", "irisgate", "run", source, "--display", "--realtime", "--loop", str(loops)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as run:
        try:
            address = next(line for line in run.stdout or () if line.startswith("Display:")).split()[1]
            yield psutil.Process(run.pid), address
        finally:
            run.terminate()
            run.communicate()


def photograph(source: str, frame: int, width: int, height: int) -> bytes:
    with sync_playwright() as driver:
        page = launch_browser(driver).new_page(viewport={"width": width, "height": height})
        with live_display(source, loops=2) as (_, address):
            page.goto(address)
            page.wait_for_function(REACHED, arg=frame, timeout=300_000)
            return page.screenshot(full_page=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="demo")
    parser.add_argument("--frame", type=int, default=290, help="the default follows the demo's second blink")
    parser.add_argument("--size", default="1280x760")
    parser.add_argument("--out", type=Path, default=Path("docs/display.png"))
    options = parser.parse_args()
    picture = photograph(options.source, options.frame, *map(int, options.size.split("x")))
    Image.open(io.BytesIO(picture)).convert("RGB").save(options.out, optimize=True)
    print(f"{options.out}: {options.out.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
