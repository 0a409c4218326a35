import numpy as np
import pytest

from irisgate.pipeline.templates.compare import compare
from irisgate.pipeline.templates.template import LAYOUTS, Template
from irisgate.sinks.gallery import index
from irisgate.sinks.gallery.entries import EyeEntry
from irisgate.sinks.gallery.spread import predicted_spread
from irisgate.sinks.gallery.threshold import aligned_counts, distance_at, same_eye
from tools.rigs.synthetic_templates import random_template, seen_again


@pytest.mark.parametrize("version", ["gabor-1", "open-iris-v0.1"])
def test_the_first_pass_keeps_the_decisions_of_an_exhaustive_search(gallery, monkeypatch, version):
    monkeypatch.setattr(index, "COARSE_FROM", 0)
    monkeypatch.setattr(index, "BLOCK_ROWS", 128)
    gallery.enroll_many(((str(n), EyeEntry((random_template(n, version),))) for n in range(384)), distinct=True)
    gallery.load()
    gallery.remove("7")
    outcomes = []
    for n, flipped in enumerate(np.linspace(0.1, 0.45, 384)):  # from well inside the threshold to well outside
        probe = seen_again(random_template(n, version), flipped, shift=n % 17 - 8, seed=n)
        quick, thorough = gallery.identify(probe), gallery.identify(probe, exhaustive=True)
        assert (quick.outcome, quick.id) == (thorough.outcome, thorough.id)
        assert quick.id is None or (quick.id, quick.score) == (str(n), thorough.score)
        outcomes.append(quick.outcome)
    assert outcomes[7] == "no_match"
    assert 100 < outcomes.count("match") < 370


def smooth_template(seed, run):
    """Each bit is repeated over `run` columns and rings, as in a blurred picture."""
    bits = np.random.default_rng(seed).random((128 // run, 64 // run)) < 0.5
    return Template.from_bits("gabor-1", np.kron(bits, np.ones((run, run), bool)), np.ones((128, 64), bool))


def test_the_predicted_spread_grows_as_independent_bits_get_fewer():
    sharp, soft = (predicted_spread(smooth_template(0, run), smooth_template(1, run)) for run in (1, 4))
    # A run of 4 has autocorrelations 3/4, 2/4 and 1/4, whose squares sum to 2.75 in each direction.
    assert soft / sharp == pytest.approx(2.75, rel=0.1)


def test_strangers_with_few_independent_bits_do_not_match():
    pairs = [(smooth_template(n, 16), smooth_template(n + 1000, 16)) for n in range(100)]
    assert sum(compare(*pair) < 0.3 for pair in pairs) > 10  # a fixed threshold would let these in
    assert not any(same_eye(*pair) for pair in pairs)


@pytest.mark.parametrize("version", LAYOUTS)
def test_evidence_and_distance_are_two_views_of_one_comparison(version):
    pair = seen_again(random_template(1, version)), random_template(1, version)
    compared, differing = aligned_counts(*pair)
    assert distance_at((compared / 2 - differing) / compared**0.5, compared, version) == pytest.approx(compare(*pair))
