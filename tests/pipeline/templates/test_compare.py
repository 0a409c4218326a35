import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisgate.errors import InputError
from irisgate.pipeline.templates.compare import NO_OVERLAP, align, compare, distances
from irisgate.pipeline.templates.template import LAYOUTS, Template

versions, seeds = st.sampled_from(list(LAYOUTS)), st.integers(0, 999)


def random_template(version, seed, usable=0.7):
    code, mask = np.random.default_rng(seed).random((2, LAYOUTS[version].columns, 64))
    return Template.from_bits(version, code < 0.5, mask < usable)


@given(versions, seeds, st.integers(-8, 8))
def test_a_turned_copy_is_at_no_distance(version, seed, shift):
    one = random_template(version, seed)
    assert align(one, Template(version, np.roll(one.code, shift), np.roll(one.mask, shift))) == (0, shift)


@given(versions, seeds)
def test_strangers_are_equally_far_both_ways_and_in_bulk(version, seed):
    a, b = random_template(version, seed), random_template(version, seed + 1)
    assert 0.45 < compare(a, b) == compare(b, a) == distances(a, b.code[None], b.mask[None])[0] < 0.52


def test_masked_bits_do_not_count():
    code, mask = random_template("ordinal-1", 0).bits()
    changed = code ^ ~mask
    changed[:16] ^= True
    distance = compare(
        Template.from_bits("ordinal-1", code, mask), Template.from_bits("ordinal-1", changed, mask | True)
    )
    assert distance == pytest.approx(mask[:16].sum() / mask.sum())


def test_agreement_on_few_bits_counts_for_less():
    code, _ = random_template("gabor-1", 0).bits()
    noisy = code ^ (np.arange(64) % 4 == 0)
    wide, narrow, tiny = (np.broadcast_to(np.arange(128)[:, None] < columns, code.shape) for columns in (128, 16, 3))
    scores = [
        compare(Template.from_bits("gabor-1", code, mask), Template.from_bits("gabor-1", noisy, mask))
        for mask in (wide, narrow, tiny)
    ]
    assert scores[0] < 0.25 < scores[1] < scores[2] == NO_OVERLAP


def test_other_versions_and_sizes_are_refused():
    with pytest.raises(InputError, match=r"gabor-1.*ordinal-1"):
        compare(random_template("gabor-1", 0), random_template("ordinal-1", 0))
    with pytest.raises(InputError, match="1024 bytes"):
        Template.from_bytes("gabor-1", bytes(8), bytes(8))
    with pytest.raises(InputError, match="gabor-9"):
        Template.from_bytes("gabor-9", bytes(1024), bytes(1024))
