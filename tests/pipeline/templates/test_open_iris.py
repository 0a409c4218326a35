import base64

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import irisgate
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.errors import InputError
from irisgate.pipeline.eye import Eyelids, Mask, Segmentation
from irisgate.pipeline.segmentation.steps.boundary import circle
from irisgate.pipeline.templates.compare import align
from irisgate.pipeline.templates.open_iris import encode
from irisgate.pipeline.templates.open_iris_format import from_serialised, to_serialised


def true_eye(rendered):
    return Segmentation(circle(*rendered.pupil), circle(*rendered.iris), Eyelids(), Mask(0, 0, rendered.mask), 1.0)


def template_of(person, **pose):
    rendered = render_still(person, **pose)
    return encode(rendered.pixels, true_eye(rendered))


def their_bits(text):
    return np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8)).reshape(16, 256, 2, 2).astype(bool)


def test_one_eye_matches_itself_when_turned_and_not_another():
    distance, shift = align(template_of(1), template_of(1, roll=7, dilation=0.42, seed=1))
    assert distance < 0.25
    assert shift == 5
    assert irisgate.compare(template_of(1), template_of(2)) > 0.38


@pytest.mark.parametrize(("which", "cycles"), [(0, 18), (1, 64)])
def test_the_bits_are_the_phase_of_a_wave_running_clockwise_from_three_oclock(which, cycles):
    rendered, phase = render_still(openness=1.25, dilation=0.5, scale=2), 0.6
    rows, columns = np.mgrid[:480, :640]
    angles = np.arctan2(rows - rendered.iris.y, columns - rendered.iris.x)
    grey = (128 + 8 * np.cos(cycles * angles + phase)).round().astype(np.uint8)
    fields = to_serialised(encode(grey, true_eye(rendered)))
    code, mask = (their_bits(fields[name])[:, :, which] for name in ("iris_codes", "mask_codes"))
    wave = cycles * np.arange(256) * 2 * np.pi / 256 + phase
    expected = np.column_stack([np.cos(wave) > 0, np.sin(wave) < 0])
    assert mask.mean() > 0.6
    assert (code == expected)[mask].mean() > 0.995


def test_what_lies_under_the_lid_is_masked():
    mask = their_bits(to_serialised(template_of(1, openness=0.7))["mask_codes"])
    assert not mask[12:, 185:200].any()  # the top of the picture
    assert mask[2:10, :20].mean() > 0.6


@given(st.integers(0, 16383))
def test_a_serialised_bit_lands_in_its_columns_word_and_comes_back(position):
    text = base64.b64encode(np.packbits(np.arange(16384) == position).tobytes()).decode()
    fields = {"iris_codes": text, "mask_codes": text, "iris_code_version": "v0.1"}
    template = from_serialised(fields)
    ring, column, rest = position // 1024, position // 4 % 256, position % 4
    assert template.code[column] == 1 << (4 * ring + rest)
    assert to_serialised(template) == fields


junk = st.none() | st.integers() | st.text() | st.lists(st.integers()) | st.just("AAAA")


@given(
    junk | st.fixed_dictionaries({"iris_codes": junk, "mask_codes": junk, "iris_code_version": st.just("v0.1") | junk})
)
def test_anything_else_is_refused_cleanly(fields):
    with pytest.raises(InputError):
        from_serialised(fields)
