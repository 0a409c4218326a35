"""Sorting an attempt's samples by whose eye they are. Only the iris tells: places and tracks can be taken over."""

from collections import Counter
from dataclasses import dataclass, field

from ...capture.frame import Side
from ...pipeline.templates.compare import compare
from ..gallery.threshold import same_eye_threshold
from .samples import Sample

KEPT = 12  # samples of one eye
MAX_GROUPS = 16


@dataclass(slots=True, eq=False)
class Group:
    """Samples that a chain of matches joins."""

    latest: Sample
    best: list[Sample] = field(default_factory=list)  # best first
    sides: Counter[Side | None] = field(default_factory=Counter)  # of all its samples, kept or not

    @property
    def size(self) -> int:
        return self.sides.total()

    @property
    def good(self) -> list[Sample]:
        return [sample for sample in self.best if sample.good]

    def distance(self, sample: Sample) -> float:
        return min(compare(sample.template, kept.template) for kept in (*self.best, self.latest))


def sort_in(groups: list[Group], sample: Sample) -> list[Group]:
    """The groups with one more sample, largest first."""
    limit = same_eye_threshold(sample.template.version)
    joined, others = Group(sample, [sample], Counter([sample.side])), []
    for group in groups:
        if group.distance(sample) <= limit:
            joined.best = group.best + joined.best
            joined.sides += group.sides
        else:
            others.append(group)
    joined.best = sorted(joined.best, key=lambda kept: kept.rank, reverse=True)[:KEPT]
    return sorted([*others[: MAX_GROUPS - 1], joined], key=lambda group: (group.size, group.best[0].rank), reverse=True)
