"""Templates of random bits, for testing galleries and matchers without pictures."""

import numpy as np

from irisgate.pipeline.templates.template import LAYOUTS, Template


def random_template(person: int, version: str = "gabor-1") -> Template:
    draws = np.random.default_rng(person).random((2, LAYOUTS[version].columns, 64))
    return Template.from_bits(version, draws[0] < 0.5, draws[1] < 0.7)


def seen_again(template: Template, flipped: float = 0.15, shift: int = 3, seed: int = 0) -> Template:
    """The same eye in another picture: turned, and with a share of its bits flipped."""
    code, mask = template.bits()
    noise = np.random.default_rng([seed, 1]).random(code.shape) < flipped
    return Template.from_bits(template.version, np.roll(code ^ noise, shift, 0), np.roll(mask, shift, 0))
