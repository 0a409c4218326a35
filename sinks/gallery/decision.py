"""The answer to "who is this?" and to "is this they?"."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from ...capture.frame import Side
from ...errors import InputError
from ...pipeline.templates.template import Template
from .tables import HeldEye

MIN_USABLE_SHARE = 0.1  # of a template's bits; below it the calibration says nothing


class Outcome(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    NO_USABLE_EYE = "no_usable_eye"
    AMBIGUOUS = "ambiguous"


@dataclass(frozen=True, slots=True)
class Decision:
    outcome: Outcome
    id: str | None = None  # only on a match
    score: float | None = None  # the distance of the match, or of the nearest miss
    threshold: float | None = None
    side: Side | None = None  # of the enrolled eye that matched
    detail: str | None = None

    def to_map(self) -> dict[str, Any]:
        return asdict(self) | {"outcome": self.outcome.value}


class Comparison(NamedTuple):
    score: float
    threshold: float  # of this pair of templates
    eye: HeldEye

    @property
    def matches(self) -> bool:
        return self.score <= self.threshold


def decide(comparisons: Iterable[Comparison]) -> Decision:
    """Two people within the threshold is a match for neither."""
    ranked = sorted(comparisons, key=lambda comparison: (not comparison.matches, comparison.score))
    if not ranked:
        return Decision(Outcome.NO_MATCH, detail="the gallery holds nothing to compare it with")
    score, threshold, eye = ranked[0]
    people = {comparison.eye.person for comparison in ranked if comparison.matches}
    if len(people) == 1:
        return Decision(Outcome.MATCH, eye.person, score, threshold, eye.side)
    if people:
        return Decision(Outcome.AMBIGUOUS, None, score, threshold, detail=f"{len(people)} people match")
    return Decision(Outcome.NO_MATCH, None, score, threshold)


def comparable(templates: Template | Sequence[Template]) -> list[Template]:
    """Those with enough usable bits to decide on."""
    templates = [templates] if isinstance(templates, Template) else templates
    if not isinstance(templates, Sequence) or not all(isinstance(one, Template) for one in templates):
        raise InputError("a gallery takes templates; make them with irisgate.encode")
    return [one for one in templates if np.bitwise_count(one.mask).mean() >= MIN_USABLE_SHARE * 64]
