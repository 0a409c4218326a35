"""Enrollment and identification on real eyes, with default settings.

python -m tools.experiments.identity ~/iris-data SAMPLE_CLIPS [--split test]
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2

from irisgate import Gallery
from irisgate.capture.frame import Frame
from irisgate.capture.sources.images import list_images, read_image
from irisgate.configs.settings import Settings, load_settings
from irisgate.pipeline.process import process
from irisgate.pipeline.result import Result
from irisgate.sinks.enrollment.attempts import View, viewing
from irisgate.sinks.enrollment.enrollment import Capture, Enrollment
from irisgate.sinks.enrollment.recognition import Recognition
from irisgate.sinks.gallery.admission import Refused
from tools.rigs.enrolled_stills import as_frames, results_by_eye

SETTINGS = Settings()
NEVER_ENROLLED = ("etvr_ransac2.mp4", "intel_bottle-detection.mp4", "pupilcore_nir_no_eye.mp4")
Shots = Iterable[tuple[Frame, Result]]


def enroll(shots: Shots) -> list[Capture] | str:
    try:
        return View((shot for shot in shots), {}).run(Enrollment(SETTINGS, None, {}))
    except Refused as refusal:
        return refusal.reason


def ending(shots: Shots) -> str:
    return outcome if isinstance(outcome := enroll(shots), str) else "stored"


def identify(gallery: Gallery, shots: Shots, truth: str) -> str:
    decision = View((shot for shot in shots), {}).run(Recognition(SETTINGS, gallery.identify))
    return decision.outcome.value if decision.id in (None, truth) else "WRONG"


def lamp_figures(split: Path, eyes: int | None = None) -> dict[str, Any]:
    results = results_by_eye(split, SETTINGS, eyes)
    probes = {eye: seen[10:] for eye, seen in results.items() if seen[10:]}
    captures = {eye: enroll(as_frames(seen[:10])) for eye, seen in results.items()}
    entries = {eye: found[0].entry for eye, found in captures.items() if not isinstance(found, str)}
    left_out, tens_left_out = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "lamp.db")) as gallery:
        gallery.enroll_many(entries.items())
        tens = Counter(identify(gallery, as_frames(seen), eye) for eye, seen in probes.items())
        alone = Counter(identify(gallery, as_frames([one]), eye) for eye, seen in probes.items() for one in seen)
        for eye, entry in entries.items():
            gallery.remove(eye)
            left_out.update(identify(gallery, as_frames([one]), eye) for one in results[eye])
            tens_left_out[identify(gallery, as_frames(results[eye][-10:]), eye)] += 1
            gallery.enroll_eyes(eye, [entry])
    figures = {
        "enrolling from ten stills": Counter(
            found if isinstance(found, str) else "stored" for found in captures.values()
        ),
        "enrolling from the other ten": Counter(ending(as_frames(seen)) for seen in probes.values()),
        "identifying from the other ten": tens,
        "each probe alone": alone,
        "each probe alone, its eye left out": left_out,
        "ten probes, their eye left out": tens_left_out,
    }
    for count in (1, 5, 9):
        splices = (as_frames(first[:count] + second[count:10]) for first, second in pairwise(results.values()))
        figures[f"{count} of one eye, then {10 - count} of another"] = Counter(map(ending, splices))
    return figures


def blur_figures(split: Path) -> dict[str, Any]:
    figures: dict[str, Counter[str]] = {}
    for folder in sorted((split / "images").iterdir()):
        frames = [read_image(path) for path in list_images(folder)[:10]]
        for sigma in (3, 4):
            blurred = (replace(frame, pixels=cv2.GaussianBlur(frame.pixels, (0, 0), sigma)) for frame in frames)
            shots = as_frames([process(frame, SETTINGS.pipeline) for frame in blurred])
            figures.setdefault(f"ten stills blurred by sigma {sigma} px", Counter())[ending(shots)] += 1
    return figures


def clip_figures(samples: Path, starts: int = 20) -> dict[str, Any]:
    """Each clip is tried from `starts` places. With one, only its first seconds are read."""

    def shots(name: str) -> list[tuple[Frame, Result]]:
        with viewing(str(samples / name), load_settings(source={"end": 4 if starts == 1 else None}), print) as view:
            return list(view.results)

    def from_each_start(clip: list[tuple[Frame, Result]]) -> Counter[str]:
        return Counter(ending(clip[len(clip) * start // starts :]) for start in range(starts))

    figures: dict[str, Any] = {name: from_each_start(shots(name)) for name in NEVER_ENROLLED}
    clip, attempt = shots("eyeloop_human_3blink.mp4"), Enrollment(SETTINGS, None, {})
    seconds, captures = next((shot[0].time, found) for shot in clip if (found := attempt.see(*shot)))
    figures["eyeloop, enrolled from its start"] = round(seconds, 2)
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "clip.db")) as gallery:
        gallery.enroll_eyes("eyeloop", [captures[0].entry])
        figures["eyeloop, from 2.9 s on"] = Counter(
            [identify(gallery, (one for one in clip if one[0].time > 2.9), "eyeloop")]
        )
    other = shots("deepvog_demo.mp4")[30:]
    splices = [
        clip[40:cut] + [(replace(f, time=clip[cut][0].time + f.time - other[0][0].time), r) for f, r in other]
        for cut in (42, 60, 120)
    ]
    figures["eyeloop spliced to deepvog_demo"] = Counter(map(ending, splices))
    if starts > 1:
        figures["eyeloop, from each start"] = from_each_start(clip)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    split = arguments.data / "lamp" / arguments.split
    for what, figure in (lamp_figures(split) | blur_figures(split) | clip_figures(arguments.samples)).items():
        counts = isinstance(figure, Counter) and ", ".join(f"{count} {name}" for name, count in figure.most_common())
        print(f"| {what} | {counts or f'{figure} s'} |")


if __name__ == "__main__":
    main()
