"""From the good samples of one eye to the template that is enrolled."""

from collections.abc import Sequence

import numpy as np

from ...pipeline.templates.compare import align, compare
from ...pipeline.templates.template import Template
from ..gallery.threshold import same_eye
from .samples import Sample

QUORUM = 0.3  # the least share of the frames that must have seen a bit


def agreeing(samples: Sequence[Sample]) -> list[Sample]:
    """The most central sample, then those that match it. To be stored, a chain of matches is not enough.

    They need not match pair by pair: the widest and the narrowest pupil often do not, and both are worth having.
    """
    central = sorted(
        samples, key=lambda one: sum(compare(one.template, other.template) for other in samples if other is not one)
    )
    return central[:1] + [one for one in central[1:] if same_eye(one.template, central[0].template)]


def fuse(templates: Sequence[Template]) -> Template:
    """Turn each to the first, and keep the bits on which all that saw them agree. That matches better than a vote."""
    votes = np.zeros((len(templates[0].code), 64), int)
    voters = np.zeros_like(votes)
    for template in templates:
        code, mask = (np.roll(bits, align(template, templates[0])[1], axis=0) for bits in template.bits())
        votes += np.where(code, 1, -1) * mask
        voters += mask
    usable = (np.abs(votes) == voters) & (voters >= max(1, QUORUM * len(templates)))
    return Template.from_bits(templates[0].version, votes > 0, usable)
