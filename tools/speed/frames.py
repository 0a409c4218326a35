"""CPU time from gate to template, beside the peers; and each stage beside the least that it could cost."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import irisgate
from irisgate.capture.frame import Frame
from irisgate.capture.sources.opening import open_source
from irisgate.configs.pipeline import PipelineSettings
from irisgate.configs.source import SourceSettings
from irisgate.pipeline.gate.cascade import shipped_cascade
from irisgate.pipeline.gate.search import PATCH_RADIUS, PATCH_SIZE, Search, search_near
from irisgate.pipeline.gate.shrinking import square
from irisgate.pipeline.gate.tracking import Gate
from irisgate.pipeline.process import process
from irisgate.pipeline.quality.measure import measure_quality
from irisgate.pipeline.segmentation.hybrid import method, network
from irisgate.pipeline.templates.encoders import make_template
from irisgate.pipeline.templates.unwrap import unwrap
from tools.experiments.measuring import print_table
from tools.labelled_eyes import read_grey, spread
from tools.open_iris.timing import cpu_milliseconds
from tools.speed.figures import median_and_range
from tools.speed.peer import pupil_detector

ROUNDS = 9
FRAMES = 284
SETTINGS = PipelineSettings()


def frames(data: Path, samples: Path) -> None:
    def rows() -> Iterator[list[str]]:
        for name, batch in _inputs(data, samples):
            detector = pupil_detector()
            _ours(batch)
            ours, theirs = np.transpose(
                [(_ours(batch), _each(lambda frame, d=detector: d.detect(frame.pixels), batch)) for _ in range(ROUNDS)]
            )
            yield [name, f"{np.median(ours):.2f} ms", f"{np.median(theirs):.2f} ms", median_and_range(ours / theirs)]

    print_table("CPU a frame, gate to template.", ("Input", "irisgate", "`pupil-detectors`", "Ratio (range)"), rows())


def open_iris(data: Path, _samples: Path) -> None:
    stills = [Frame(read_grey(path)) for path in spread(data / "lamp/test", 8)]
    _ours(stills)
    rounds = [(_ours(stills * 20), np.mean(cpu_milliseconds(frame.pixels for frame in stills))) for _ in range(3)]
    ours, theirs = np.transpose(rounds)
    row = [f"{np.median(ours):.2f} ms", f"{np.median(theirs):.0f} ms", median_and_range(theirs / ours, 0)]
    print_table(
        "CPU a `lamp/test` still.", ("irisgate", "open-iris without its network", "Times slower (range)"), [row]
    )


def stages(_data: Path, samples: Path) -> None:
    grey = _clip(samples / "eyeloop_human_3blink.mp4")[100].pixels
    cascade = shipped_cascade()
    search = Search(grey, cascade)
    detection = search.everywhere()[0]
    eye = irisgate.segment(grey).eyes[0]
    template = irisgate.encode(grey, eye)

    def integrals() -> object:
        return cv2.integral2(cv2.resize(grey, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA))

    rows = [
        (
            "Gate, tracking",
            lambda: search_near(grey, cascade, detection),
            "cutting the patch",
            lambda: square(grey, *detection[:2], PATCH_SIZE * detection.radius / PATCH_RADIUS, PATCH_SIZE),
        ),
        ("Gate, whole frame", lambda: Search(grey, cascade).everywhere(), "shrink and integrate", integrals),
        (
            "`hybrid`",
            lambda: method.segment(grey, detection),
            "the network",
            lambda: network.predict(grey, *detection[:3]),
        ),
        (
            "Quality",
            lambda: measure_quality(grey, eye),
            "one histogram of the frame",
            lambda: cv2.calcHist([grey], [0], None, [256], [0, 256]),
        ),
        ("Template", lambda: make_template(grey, eye, SETTINGS.encoder), "unwrapping", lambda: unwrap(grey, eye)),
    ]
    table = [(name, _microseconds(stage), f"{_microseconds(floor)}, {what}") for name, stage, what, floor in rows]
    print_table("Each stage on one 640x480 frame.", ("Stage", "CPU", "Floor"), table)
    calls = {
        "segment": lambda: irisgate.segment(grey),
        "encode": lambda: irisgate.encode(grey, eye),
        "compare": lambda: irisgate.compare(template, template),
    }
    print_table(
        "Python calls.", ("Call", "CPU"), [(f"`irisgate.{name}`", _microseconds(call)) for name, call in calls.items()]
    )


def _inputs(data: Path, samples: Path) -> Iterator[tuple[str, list[Frame]]]:
    eyeloop = _clip(samples / "eyeloop_human_3blink.mp4")
    yield "192x192, `pupilcore_jm2`", _clip(data / "videos/pupilcore_jm2.avi")
    yield "640x240, two eyes, `etvr_yolo2`", _clip(samples / "etvr_yolo2.mp4")
    yield "640x480, `eyeloop`", eyeloop
    yield "640x480 stills, `lamp/test`", [Frame(read_grey(path)) for path in spread(data / "lamp/test", FRAMES)]
    scenes = sorted((data / "negatives/test").iterdir())
    yield (
        "640x480 stills, no eye, `negatives/test`",
        [Frame(cv2.resize(read_grey(path), (640, 480))) for path in scenes],
    )
    yield "640x360, no eye, `intel_bottle-detection`", _clip(samples / "intel_bottle-detection.mp4")
    wide = (cv2.copyMakeBorder(frame.pixels, 0, 0, 107, 106, cv2.BORDER_REPLICATE) for frame in eyeloop[:100])
    yield "1920x1080, `eyeloop` enlarged", [replace(eyeloop[1], pixels=cv2.resize(grey, (1920, 1080))) for grey in wide]


def _clip(path: Path) -> list[Frame]:
    with closing(open_source(str(path), SourceSettings()).frames) as decoded:
        return [replace(frame, pixels=frame.pixels.copy()) for frame in islice(decoded, FRAMES)]


def _ours(batch: list[Frame]) -> float:
    gate = Gate(SETTINGS)
    return _each(lambda frame: process(frame, SETTINGS, gate.check(frame)), batch)


def _each(work: Callable[[Any], object], items: list[Any]) -> float:
    """Milliseconds of CPU an item, over all threads."""
    began = time.process_time()
    for item in items:
        work(item)
    return 1000 * (time.process_time() - began) / len(items)


def _microseconds(call: Callable[[], object]) -> str:
    return f"{1000 * np.median([_each(lambda _: call(), [None] * 100) for _ in range(ROUNDS)]):.0f} µs"
