"""From the good samples of one eye to the template that is enrolled."""

from collections.abc import Sequence

import numpy as np

from ...pipeline.templates.compare import align, compare
from ...pipeline.templates.template import Template
from ..gallery.threshold import same_eye_threshold
from .samples import Sample

AGREEMENT = 0.3  # the majority's least lead, as a share of the frames that saw the bit
QUORUM = 0.25  # the least share of the frames that must have seen it


def agreeing(samples: Sequence[Sample]) -> list[Sample]:
    """Samples that all match each other, the most central first. A chain of matches is not enough to be stored."""
    if not samples:
        return []
    apart = np.array([[compare(one.template, other.template) for other in samples] for one in samples])
    matched = (apart <= same_eye_threshold(samples[0].template.version)) | np.eye(len(samples), dtype=bool)
    chosen: list[int] = []
    for index in np.argsort(apart.sum(axis=1) - apart.diagonal(), kind="stable"):
        if matched[index, chosen].all():
            chosen.append(int(index))
    return [samples[index] for index in chosen]


def fuse(templates: Sequence[Template]) -> Template:
    """Turn each to the first and let them vote on every bit. A bit on which they disagree is masked."""
    votes = np.zeros((len(templates[0].code), 64), int)
    voters = np.zeros_like(votes)
    for template in templates:
        code, mask = (np.roll(bits, align(template, templates[0])[1], axis=0) for bits in template.bits())
        votes += np.where(code, 1, -1) * mask
        voters += mask
    usable = (np.abs(votes) >= AGREEMENT * voters) & (voters >= max(1, QUORUM * len(templates)))
    return Template.from_bits(templates[0].version, votes > 0, usable)
