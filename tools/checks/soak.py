"""Loop a clip for a long time, and check that memory and descriptors stay flat.

python -m tools.checks.soak --frames 500000                 # with a subscriber that never reads
python -m tools.checks.soak --frames 50000 --all-sinks      # and the recorder, the display and the encoder
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tools.rigs.watched_run import WatchedRun
from tools.speed.stream import write_video

CLIP_FRAMES = 100
WARM_UP = 0.2  # of the run
ALLOWED_GROWTH = 0.05


class Sample(NamedTuple):
    memory: int  # bytes that the processes hold, apart from mapped files; unlike PSS, no other program moves it
    descriptors: int


def soak(frames: int, all_sinks: bool, folder: Path) -> tuple[Sample, Sample]:
    """The medians of the first and of the last quarter of the samples after the warm-up."""
    clip = write_video(folder / "clip.mp4", CLIP_FRAMES)
    sinks = ["--record", folder / "recording", "--display", "--jsonl", folder / "results.jsonl"] if all_sinks else []
    samples: list[Sample] = []
    with ExitStack() as stack:
        # More than is needed, so that no sample meets a process that is ending.
        run = stack.enter_context(WatchedRun(folder, clip, "--loop", 10**9, "--workers", 2, *sinks))
        _never_reads = run.subscribe("")
        others = []
        if all_sinks:
            command = ["sink", "encoder", "--connect", run.endpoint, "--publish", "tcp://127.0.0.1:*"]
            others.append(
                stack.enter_context(
                    psutil.Popen([sys.executable, "-m", "irisgate", *command], stderr=subprocess.DEVNULL)
                )
            )
            stack.callback(others[0].kill)
        while (done := run.status()["frames"]) < frames or len(samples) < 4:
            if done >= WARM_UP * frames:
                with suppress(psutil.NoSuchProcess):
                    samples.append(_sample([*run.family(), *others]))
    quarter = len(samples) // 4
    return _median(samples[:quarter]), _median(samples[-quarter:])


def _sample(processes: list[psutil.Process]) -> Sample:
    memory = sum((info := process.memory_info()).rss - info.shared for process in processes)
    return Sample(memory, sum(process.num_fds() for process in processes))


def _median(samples: list[Sample]) -> Sample:
    return Sample(*(statistics.median_low(column) for column in zip(*samples, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=500_000)
    parser.add_argument("--all-sinks", action="store_true", help="the recording takes about 0.13 MB a frame")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        early, late = soak(arguments.frames, arguments.all_sinks, Path(folder))
    print(
        f"memory: {early.memory / 1e6:.1f} MB, then {late.memory / 1e6:.1f} MB ({late.memory / early.memory - 1:+.1%})"
    )
    print(f"descriptors: {early.descriptors}, then {late.descriptors}")
    sys.exit(any(after > before * (1 + ALLOWED_GROWTH) for before, after in zip(early, late, strict=True)))


if __name__ == "__main__":
    main()
