"""One frame in, one result out. Every command that looks at a frame comes through here."""

import math
from functools import cache

import numpy as np

from ..capture.frame import Frame
from ..capture.pixels import frame_from_array
from ..capture.sources.rendered_eye import render_still
from ..configs.pipeline import EncoderName, MethodName, PipelineSettings
from ..configs.settings import load_settings
from ..errors import InputError
from .eye import Eye, Segmentation
from .gate.tracking import Gate
from .gate.verdict import Detection, Verdict
from .quality.measure import measure_openness, measure_quality
from .result import Reason, Result
from .segmentation.methods import METHODS, load_method
from .templates.encoders import make_template
from .templates.template import Template

DEFAULTS = PipelineSettings()
# The two irises of a face are alike in size, side by side, and never closer than this many iris radii.
PARTNER_SIZE_RATIO = 1.6
PARTNER_MIN_DISTANCE = 3.0


def segment(image: np.ndarray, method: MethodName = DEFAULTS.method) -> Result:
    """Find the eyes in a still image: grey or BGR, 8 or 16 bits."""
    return process(frame_from_array(image), _checked_settings(method, "none"))


def encode(image: np.ndarray, eye: Eye, encoder: EncoderName = DEFAULTS.encoder) -> Template:
    """Make the template of an eye that `segment` found in `image`."""
    if not isinstance(eye, Eye):
        raise InputError(f"encode takes one of a result's eyes, not a {type(eye).__name__}")
    grey = frame_from_array(image).grey()
    if grey[eye.mask.box].shape != eye.mask.pixels.shape:
        raise InputError("this eye was found in a larger image; give encode the image that segment had")
    return make_template(grey, eye, encoder)


def process(frame: Frame, settings: PipelineSettings, verdict: Verdict | None = None) -> Result:
    """`verdict` comes from the `Gate` that follows a stream. Without one, the frame is a still on its own."""
    if frame.fault is not None:
        return Result.rejected(frame, Reason.UNREADABLE)
    grey = frame.grey()
    if verdict is None and METHODS[settings.method].finds_eye:
        found = load_method(settings.method)(grey, None)
        found = found if isinstance(found, Reason) else [(found, 0)]
    else:
        verdict = verdict or Gate(settings).check(frame)
        found = verdict.reason or _segment_detections(grey, verdict.detections, settings.method)
    if isinstance(found, Reason):
        return Result.rejected(frame, found)

    found.sort(key=lambda pair: pair[0].iris.x)
    # The camera faces the person, so of two eyes their right one is on the picture's left.
    sides = ("right", "left") if len(found) == 2 else (frame.side,)
    eyes = tuple(
        Eye(
            parts.pupil,
            parts.iris,
            parts.eyelids,
            parts.mask,
            round(parts.confidence, 3),
            measure_openness(parts),
            measure_quality(grey, parts),
            track,
            side,
        )
        for (parts, track), side in zip(found, sides, strict=True)
    )
    encoder = settings.encoder
    return Result.accepted(
        frame, eyes, () if encoder == "none" else tuple(make_template(grey, eye, encoder) for eye in eyes)
    )


def warm_up(settings: PipelineSettings) -> None:
    """Load the models and compile the kernels, so that the first real frame does not wait for them."""
    eye = render_still()
    process(Frame(eye.pixels), settings)
    process(Frame(eye.pixels), settings, Verdict((Detection(*eye.iris),)))  # a doubtful detection takes another path


def _segment_detections(
    grey: np.ndarray, detections: tuple[Detection, ...], method: MethodName
) -> list[tuple[Segmentation, int]] | Reason:
    """The best detection that holds an eye, and its partner if there is one, each with its track."""
    found: list[tuple[Segmentation, int]] = []
    reasons: list[Reason] = []
    for detection in detections:
        if found and not _could_be_partner(found[0][0], detection.x, detection.y, detection.radius):
            continue
        outcome = load_method(method)(grey, detection)
        if isinstance(outcome, Reason):
            reasons.append(outcome)
        elif not found:
            found.append((outcome, detection.track))
        elif _could_be_partner(found[0][0], outcome.iris.x, outcome.iris.y, outcome.iris.radius):
            return [*found, (outcome, detection.track)]
    return found or (Reason.EYE_CLOSED if Reason.EYE_CLOSED in reasons else reasons[0])


def _could_be_partner(first: Segmentation, x: float, y: float, radius: float) -> bool:
    across, down = abs(x - first.iris.x), abs(y - first.iris.y)
    alike = abs(math.log(radius / first.iris.radius)) < math.log(PARTNER_SIZE_RATIO)
    return alike and across > max(down, PARTNER_MIN_DISTANCE * first.iris.radius)


@cache
def _checked_settings(method: MethodName, encoder: EncoderName) -> PipelineSettings:
    return load_settings(pipeline={"method": method, "encoder": encoder}).pipeline
