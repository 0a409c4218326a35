"""CPU time to turn sources into grey frames, beside OpenCV's reader for videos.

python -m tools.speed.decoding demo clip.mp4
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2

from irisgate.capture.sources.opening import open_source
from irisgate.configs.source import SourceSettings


def ours(spec: str) -> int:
    return sum(1 for _ in open_source(spec, SourceSettings()).frames)


def opencv(spec: str) -> int:
    capture, count = cv2.VideoCapture(spec, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1]), 0
    while (image := capture.read()[1]) is not None:
        cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        count += 1
    return count


def milliseconds_a_frame(read: Callable[[str], int], spec: str) -> float:
    began = time.process_time()
    count = read(spec)
    return 1000 * (time.process_time() - began) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for spec in arguments.sources:
        for read in (ours, opencv) if Path(spec).is_file() else (ours,):
            best = min(milliseconds_a_frame(read, spec) for _ in range(arguments.repeats))
            print(f"{Path(spec).name}, {read.__name__}: {best:.2f} ms a frame")


if __name__ == "__main__":
    main()
