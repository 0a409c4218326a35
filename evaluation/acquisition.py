"""What each image of a data set yields: a template and its mask's errors, or a reason."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..configs.settings import Settings
from ..pipeline.result import Reason, Result
from ..pipeline.templates.template import Template
from .mask_errors import CONVENTIONS, NOTHING_READ, MaskError, compare_masks, mask_errors, read_label
from .pool import map_stills
from .stills import process_still


class Sample(NamedTuple):
    image: Path
    label: Path | None = None


class Acquired(NamedTuple):
    sample: Sample
    reason: Reason | None
    detail: str | None
    template: Template | None
    errors: dict[str, MaskError] | None  # by convention, where there is a label


def acquire_all(samples: Sequence[Sample], settings: Settings) -> Iterator[Acquired]:
    return map_stills(partial(_acquire, settings=settings), samples, settings.stream.workers, _crashed)


def main_eye(result: Result) -> int:
    """Of two eyes, the picture is taken to be of the one nearer its middle."""
    return min(range(len(result.eyes)), key=lambda index: abs(result.eyes[index].iris.x - result.width / 2))


def acquisition_figures(acquired: Sequence[Acquired]) -> dict[str, Any]:
    reasons = Counter(each.reason.value for each in acquired if each.reason)
    return {
        "images": len(acquired),
        "eyes": len({each.sample.image.parent for each in acquired}),
        "failures_to_acquire": reasons.total(),
        "failures_to_acquire_pct": round(100 * reasons.total() / len(acquired), 3),
        "reasons": dict(reasons.most_common()),
    }


def mask_figures(acquired: Sequence[Acquired]) -> dict[str, Any]:
    errors = [each.errors for each in acquired if each.errors]
    return {name: {"images": len(errors), **mask_errors([each[name] for each in errors])} for name in CONVENTIONS}


def _acquire(sample: Sample, settings: Settings) -> Acquired:
    frame, result = process_still(sample.image, settings)
    errors = NOTHING_READ if sample.label else None
    if sample.label and not frame.fault:
        errors = compare_masks(result.mask(), read_label(sample.label, frame.pixels.shape, settings.source))
    template = result.templates[main_eye(result)] if result.templates else None
    return Acquired(sample, result.reason, result.detail, template, errors)


def _crashed(sample: Sample, cause: str) -> Acquired:
    return Acquired(sample, Reason.WORKER_CRASHED, cause, None, NOTHING_READ if sample.label else None)
