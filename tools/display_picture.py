"""Photograph the display during a run. With no arguments, this remakes docs/display.png from the rendered eye.

python -m tools.display_picture [SOURCE] [--frame N] [--size 1280x760] [--out FILE]
"""

import argparse
import io
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

REACHED = """frame => {
    const shown = document.getElementById("position").textContent.match(/frame ([0-9,]+)/);
    return shown && +shown[1].replaceAll(",", "") >= frame;
}"""


def photograph(source: str, frame: int, width: int, height: int) -> bytes:
    command = [sys.executable, "-m", "irisgate", "run", source, "--display", "--realtime", "--loop", "2"]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": height})
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as run:
            try:
                page.goto(next(line for line in run.stdout or () if line.startswith("Display:")).split()[1])
                page.wait_for_function(REACHED, arg=frame, timeout=300_000)
                return page.screenshot(full_page=True)
            finally:
                run.terminate()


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
