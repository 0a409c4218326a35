"""Break runs at seeded random moments, and check for hangs, orphans and silent loss. Linux only.

python -m tools.checks.faults --count 200
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from irisgate.capture.formats.recording import is_recording, read_recording
from tools.rigs.watched_run import WatchedRun, read_lines, wait_until, write_awkward_clip

LOOPS = 8
STALL_SECONDS = 3
HANG_SECONDS = 60
REPLAY_MAY_LACK = 30  # frames of those acknowledged: the clip's last second


class Fault(NamedTuple):
    victim: str  # a role in the table of processes, or the run itself
    harm: Callable[[psutil.Process], object]
    survives: bool | None  # None: it may have been too late to matter
    says: str = ""


def _pause(process: psutil.Process) -> None:
    process.suspend()
    time.sleep(STALL_SECONDS + 0.5)
    process.resume()


def _fill_disk(process: psutil.Process) -> None:
    process.rlimit(psutil.RLIMIT_FSIZE, (1000, 1000))  # every further write fails, as on a full disk


def _signal_group(number: int) -> Callable[[psutil.Process], None]:
    return lambda process: os.killpg(process.pid, number)


KILL, FREEZE = psutil.Process.kill, psutil.Process.suspend
FAULTS = {
    "kill worker": Fault("worker", KILL, True),
    "freeze worker": Fault("worker", FREEZE, True),
    "kill display": Fault("display", KILL, True),
    "freeze display": Fault("display", FREEZE, True),
    "kill capture": Fault("capture", KILL, None, "capture"),
    "freeze capture": Fault("capture", FREEZE, None, "capture"),
    "kill recorder": Fault("recorder", KILL, None, "recorder"),
    "freeze recorder": Fault("recorder", FREEZE, None, "recorder"),
    "fill disk": Fault("recorder", _fill_disk, None, "recorder"),
    "pause run": Fault("run", _pause, True),
    "kill run": Fault("run", KILL, None),
    "kill all": Fault("run", _signal_group(signal.SIGKILL), None),
    "interrupt": Fault("run", _signal_group(signal.SIGINT), None),
    "terminate": Fault("run", _signal_group(signal.SIGTERM), None),
}


class Trial(NamedTuple):
    status: int
    log: str
    problems: list[str]


def reference_results(clip: Path, folder: Path) -> list[dict[str, Any]]:
    with WatchedRun(folder, clip, "--loop", LOOPS, "--workers", 1, "--jsonl", folder / "reference.jsonl") as run:
        assert run.wait() == 0, run.log
    return read_lines(folder / "reference.jsonl")


def inject(name: str, after_frames: int, clip: Path, reference: list[dict[str, Any]], folder: Path) -> Trial:
    fault, results, recording = FAULTS[name], folder / "results.jsonl", folder / "recording"
    options = ["--loop", LOOPS, "--workers", 2, "--jsonl", results, "--record", recording, "--display"]
    with WatchedRun(folder, clip, *options, "--wait-for", 1, stall_timeout=STALL_SECONDS, worker_timeout=1) as run:
        victim = run.process if fault.victim == "run" else run.child(fault.victim)
        run.status()
        _starter = run.subscribe("end")  # the run has waited, so that the victim is known before the first frame
        wait_until(lambda: results.read_bytes().count(b"\n") >= after_frames)
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            fault.harm(victim)
        try:
            status = run.wait(HANG_SECONDS)
        except TimeoutError:
            return Trial(-1, run.log, ["hang"])
        problems = ["orphan"] if run.orphans() else []
        problems += _losses(status, read_lines(results), recording, reference)
        if "Traceback" in run.log:
            problems.append("traceback")
        if status != 0 and (fault.survives or fault.says not in run.log.splitlines()[-1]):
            problems.append("wrong ending")
        return Trial(status, run.log, problems)


def _losses(status: int, results: list[Any], recording: Path, reference: list[Any]) -> list[str]:
    """What was written must be right, and all of it must be there if the exit status says so."""
    problems = [] if results == reference[: len(reference) if status == 0 else len(results)] else ["results differ"]
    indexed = read_lines(recording / "frames.jsonl")
    source = read_recording(recording) if is_recording(recording) else None
    numbers = [frame.number for frame in source.frames] if source else []
    if numbers != list(range(len(numbers))) or len(numbers) < len(indexed) - REPLAY_MAY_LACK:
        problems.append("the recording has gaps")
    finished = status in (0, 128 + signal.SIGINT, 128 + signal.SIGTERM)
    if finished and (len(numbers) != len(results) or (source and source.warnings)):
        problems.append("the recording is not whole")
    if len(numbers) < len(results) and source and not source.warnings:
        problems.append("a cut recording passes for whole")
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, endings, failed = random.Random(arguments.seed), Counter(), 0
    with tempfile.TemporaryDirectory() as shared:
        clip = write_awkward_clip(Path(shared, "clip"))
        reference = reference_results(clip, Path(shared))
        for number in range(arguments.count):
            name, after_frames = list(FAULTS)[number % len(FAULTS)], chance.randrange(len(reference))
            with tempfile.TemporaryDirectory() as folder:
                trial = inject(name, after_frames, clip, reference, Path(folder))
            endings[name, trial.status] += 1
            if trial.problems:
                failed += 1
                print(f"trial {number}, {name} after {after_frames} frames: {trial.problems}\n{trial.log}", flush=True)
    for (name, status), count in sorted(endings.items()):
        print(f"{name:16} exit status {status:4}: {count}")
    print(f"{arguments.count} faults, {failed} with a hang, an orphan or silent loss")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
