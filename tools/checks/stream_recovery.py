"""Stop a network camera under a recording run, bring it back, and time the first result after its return.

python -m tools.checks.stream_recovery rtsp --outage 5 --repeats 3
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from irisgate.capture.sources.opening import open_source
from irisgate.configs.source import SourceSettings
from tools.rigs.stream_servers import CAMERAS, PASSWORD, free_port

RESULTS_A_SIDE = 10
PATIENCE = 180  # seconds; a first run compiles its kernels


class Outage(NamedTuple):
    resumed_after: float  # seconds from the server's return
    before: int  # results before the gap
    results: list[int]  # frame numbers
    recorded: list[int]
    log: str
    leaks: list[Path]  # files that hold the password


def interrupt_a_run(kind: str, seconds: float, folder: Path) -> Outage:
    port, results, recording, log = free_port(), folder / "results.jsonl", folder / "recording", folder / "log"
    run = None
    try:
        with CAMERAS[kind](port) as url, log.open("w") as output:
            command = [sys.executable, "-m", "irisgate", "run", url, "--jsonl", results, "--record", recording]
            run = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | {"no_proxy": "*"})
            _wait_for(RESULTS_A_SIDE, results, run, log)
        time.sleep(seconds)
        before = _count(results)
        with CAMERAS[kind](port):
            returned = time.monotonic()
            _wait_for(before + 1, results, run, log)
            resumed_after = time.monotonic() - returned
            _wait_for(before + RESULTS_A_SIDE, results, run, log)
    finally:
        if run:
            run.terminate()
            run.wait(PATIENCE)
    return Outage(
        resumed_after,
        before,
        [json.loads(line)["frame"] for line in results.read_text().splitlines()],
        [frame.number for frame in open_source(str(recording), SourceSettings()).frames],
        log.read_text(),
        [path for path in folder.rglob("*") if path.is_file() and PASSWORD[:6].encode() in path.read_bytes()],
    )


def _count(results: Path) -> int:
    return results.read_bytes().count(b"\n") if results.exists() else 0


def _wait_for(count: int, results: Path, run: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + PATIENCE
    while _count(results) < count:
        if run.poll() is not None or time.monotonic() > deadline:
            raise ChildProcessError(f"the run gave no more results: {log.read_text()}")
        time.sleep(0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=CAMERAS)
    parser.add_argument("--outage", type=float, default=5, help="seconds")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for _ in range(arguments.repeats):
        with tempfile.TemporaryDirectory() as folder:
            outage = interrupt_a_run(arguments.kind, arguments.outage, Path(folder))
        print(
            f"results resumed after {outage.resumed_after:.2f} s; {outage.before} results before the gap and"
            f" {len(outage.results) - outage.before} after; all recorded: {outage.recorded == outage.results};"
            f" files with the password: {len(outage.leaks)}"
        )


if __name__ == "__main__":
    main()
