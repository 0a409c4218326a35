"""How often a method reports an eye where there is one, and where there is none.

python -m tools.experiments.refusals DATA SAMPLES [--method NAME]...
"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from irisgate.capture.sources.opening import open_source
from irisgate.configs.pipeline import MethodName, PipelineSettings
from irisgate.configs.source import SourceSettings
from irisgate.pipeline.gate.tracking import Gate
from irisgate.pipeline.process import process
from irisgate.pipeline.segmentation.methods import METHODS

from ..labelled_eyes import read_grey, spread
from .measuring import find_eye, print_table

# Frames of the eyeloop clip, model-labelled. Two on each side of a blink are not scored.
PUPIL_HIDDEN, SHUT, UNSCORED = ((18, 35), (133, 147), (206, 215)), ((20, 29), (135, 142), (207, 210)), 2
NO_EYE_CLIPS = ("intel_bottle-detection.mp4", "pupilcore_nir_no_eye.mp4")
HEADER = ("Method", "eyeloop, open", "eyeloop, shut", "Bottles", "Camera with no eye", "`negatives/test`")


def main(data: Path, samples: Path, method: Annotated[list[str] | None, typer.Option()] = None) -> None:
    rows = (measure(name, data, samples) for name in METHODS if not method or name in method)
    print_table("Frames and stills in which an eye is reported.", HEADER, rows)


def measure(method: MethodName, data: Path, samples: Path) -> list[str]:
    blinking = eyes_in(samples / "eyeloop_human_3blink.mp4", method)
    groups = (
        blinking[~_within(len(blinking), PUPIL_HIDDEN, UNSCORED)],
        blinking[_within(len(blinking), SHUT, 0)],
        *(eyes_in(samples / clip, method) for clip in NO_EYE_CLIPS),
        [find_eye(read_grey(path), method) is not None for path in spread(data / "negatives/test", None)],
    )
    return [f"`{method}`", *(f"{sum(group)} of {len(group)}" for group in groups)]


def eyes_in(clip: Path, method: MethodName) -> np.ndarray:
    settings = PipelineSettings(method=method, encoder="none")
    gate = Gate(settings)
    with closing(open_source(str(clip), SourceSettings()).frames) as frames:
        return np.array([bool(process(frame, settings, gate.check(frame)).eyes) for frame in frames])


def _within(count: int, ranges: tuple[tuple[int, int], ...], margin: int) -> np.ndarray:
    return np.array([any(first - margin <= frame <= last + margin for first, last in ranges) for frame in range(count)])


if __name__ == "__main__":
    typer.run(main)
