"""Sorting an attempt's samples by whose eye they are. Only the iris tells: places and tracks can be taken over."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean
from typing import Self

from ...capture.frame import Side
from ..gallery.threshold import same_eye
from .samples import Sample

KEPT = 12  # samples of one eye
MAX_GROUPS = 16
STRANGER_RATE = 0.02  # the share of pairs of different eyes that come too near to be proved different


@dataclass(slots=True, eq=False)
class Group:
    """Samples that a chain of matches joins."""

    latest: Sample
    began: float  # the time of its first sample
    best: list[Sample] = field(default_factory=list)  # best first
    sides: Counter[Side | None] = field(default_factory=Counter)  # of all its samples, kept or not

    @property
    def size(self) -> int:
        return self.sides.total()

    @property
    def good(self) -> list[Sample]:
        return [sample for sample in self.best if sample.good]

    def holds(self, sample: Sample) -> bool:
        return any(same_eye(sample.template, kept.template) for kept in (self.latest, *self.best))

    def likeness(self, other: Self) -> float:
        """The share of pairs that are nearer than strangers. One eye can fail to match itself and be that."""
        return fmean(same_eye(a.template, b.template, STRANGER_RATE) for a, b in product(self.best, other.best))


def sort_in(groups: list[Group], sample: Sample) -> list[Group]:
    """The groups with one more sample, the one with the most good samples first."""
    joined, others = Group(sample, sample.frame.time, [sample], Counter([sample.side])), []
    for group in groups:
        if group.holds(sample):
            joined.best = group.best + joined.best
            joined.began = min(joined.began, group.began)
            joined.sides += group.sides
        else:
            others.append(group)
    joined.best = sorted(joined.best, key=lambda kept: kept.rank, reverse=True)[:KEPT]
    return sorted(
        [*others[: MAX_GROUPS - 1], joined],
        key=lambda group: (len(group.good), group.size, group.best[0].rank),
        reverse=True,
    )
