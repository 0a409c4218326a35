"""The display process's share of a core, with no page open and with one.

python -m tools.speed.display [SOURCE] [--seconds 10]
"""

import argparse
import time

import psutil
from playwright.sync_api import sync_playwright

from tools.display_picture import launch_browser, live_display


def share_of_a_core(process: psutil.Process, seconds: float) -> float:
    process.cpu_percent()
    time.sleep(seconds)
    return process.cpu_percent()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="demo")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    with sync_playwright() as driver, live_display(options.source, loops=1000) as (run, address):
        display = next(child for child in run.children(recursive=True) if "display" in child.name())  # as on Linux
        print(f"no page: {share_of_a_core(display, options.seconds):.1f}% of a core")
        launch_browser(driver).new_page().goto(address)
        print(f"one page: {share_of_a_core(display, options.seconds):.1f}% of a core")


if __name__ == "__main__":
    main()
