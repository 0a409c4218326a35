"""The answer to "who is this?" and to "is this they?"."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from ...capture.frame import Side
from ...pipeline.templates.template import Template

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
    score: float | None = None  # the least distance found
    threshold: float | None = None
    side: Side | None = None  # of the enrolled eye that matched
    detail: str | None = None

    def to_map(self) -> dict[str, Any]:
        return asdict(self) | {"outcome": self.outcome.value}


def decide(scores: Iterable[tuple[float, str, Side | None]], threshold: float) -> Decision:
    """From distances, each with its person and side. Two people within the threshold is no match for either."""
    ranked = sorted(scores, key=lambda scored: scored[0])
    if not ranked:
        return Decision(Outcome.NO_MATCH, threshold=threshold)
    score, person, side = ranked[0]
    people = {person for distance, person, _ in ranked if distance <= threshold}
    if len(people) == 1:
        return Decision(Outcome.MATCH, person, score, threshold, side)
    if people:
        return Decision(Outcome.AMBIGUOUS, None, score, threshold, detail=f"{len(people)} people match")
    return Decision(Outcome.NO_MATCH, None, score, threshold)


def comparable(templates: Template | Sequence[Template]) -> list[Template]:
    """Those with enough usable bits to decide on."""
    templates = [templates] if isinstance(templates, Template) else templates
    return [one for one in templates if np.bitwise_count(one.mask).mean() >= MIN_USABLE_SHARE * 64]
