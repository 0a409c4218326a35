"""Each command from launch to exit, on small and large inputs."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from tools.experiments.measuring import print_table
from tools.labelled_eyes import spread
from tools.speed.figures import median_and_range


def commands(data: Path, samples: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = (
            (name, _seconds(Path(folder), repeats, *words))
            for name, repeats, words in _cases(data, samples, Path(folder))
        )
        print_table("Commands, launch to exit.", ("Command", "Wall time (range)"), rows)


def _cases(data: Path, samples: Path, folder: Path) -> Iterator[tuple[str, int, list[object]]]:
    clip, lamp = samples / "eyeloop_human_3blink.mp4", data / "lamp/test/images"
    yield "`--help`", 5, ["--help"]
    yield "`run`, 284 frames", 3, ["run", clip, "--jsonl", "{new}.jsonl"]
    yield "`run`, 2,840 frames", 1, ["run", clip, "--loop", 10, "--jsonl", "{new}.jsonl"]
    yield "`run`, 28,400 frames", 1, ["run", clip, "--loop", 100, "--jsonl", "{new}.jsonl"]
    yield "`run --record`, 284 frames", 3, ["run", clip, "--record", "{new}"]
    for count in (1, 100, 10_000):
        (stills := folder / f"{count} stills").mkdir()
        for number, path in enumerate(islice(cycle(spread(lamp, None)), count)):
            shutil.copy(path, stills / f"{number}.jpg")
        yield f"`segment`, {count:,} VGA stills", 3 if count < 1000 else 1, ["segment", stills, "--out", "{new}"]
    yield "`batch`, 1,000 stills", 1, ["batch", lamp, "--out", "{new}"]
    yield "`evaluate`, 1,000 stills and 499,500 pairs", 1, ["evaluate", lamp]
    yield "`enroll`, from a clip", 1, ["enroll", "someone", "--source", clip, "--gallery", "gallery.db"]
    yield "`identify`, from a clip", 3, ["identify", clip, "--gallery", "gallery.db"]
    yield "`verify`, from a clip", 3, ["verify", "someone", "--source", clip, "--gallery", "gallery.db"]


def _seconds(folder: Path, repeats: int, *words: object) -> str:
    times = []
    for _ in range(repeats):
        arguments = [str(word).replace("{new}", str(time.monotonic_ns())) for word in words]
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "irisgate", *arguments], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return median_and_range(times, unit=" s")
