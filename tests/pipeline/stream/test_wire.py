import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from irisgate.capture.frame import Frame
from irisgate.errors import InputError
from irisgate.pipeline.stream.outlet import Numbering
from irisgate.pipeline.stream.wire import MAX_MAP_BYTES, frame_draft, pack, unpack, unpack_stream
from tools.checks.fuzz import PARSERS, fuzz


@given(
    arrays(st.sampled_from(["u1", "<u2"]), array_shapes(min_dims=2, max_dims=2)), st.text(), st.floats(allow_nan=False)
)
def test_a_frame_survives_the_wire(pixels, source, time):
    sent = Frame(pixels, 8 * pixels.itemsize, source, 7, time, "file", False, "left")
    got = unpack_stream(Numbering().pack(frame_draft(sent))).to_frame()
    assert np.array_equal(got.pixels, pixels) and frame_draft(got) == frame_draft(sent)


@given(
    st.dictionaries(st.text("ab"), st.integers(0, 9), max_size=40), st.dictionaries(st.text("c", min_size=1), st.text())
)
def test_a_map_that_is_already_packed_gains_the_other_keys(first, second):
    assert unpack(pack("any", second, packed=msgpack.packb(first))).fields == first | second | {"protocol": 1}


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([b"result"], "not 1 parts"),
        ([b"result", b"\xc1"], "msgpack map"),
        ([b"result", msgpack.packb({1: 2})], "msgpack map"),
        ([b"result", b"\xdd\xff\xff\xff\xff"], "msgpack map"),  # claims four thousand million items
        ([b"result", msgpack.packb({"protocol": 2})], "protocol 2"),
        (pack("result", {"padding": bytes(MAX_MAP_BYTES)}), "over the limit"),
    ],
)
def test_a_malformed_message_is_refused(parts, cause):
    with pytest.raises(InputError, match=cause):
        unpack(parts)


def test_a_frame_that_claims_a_huge_size_allocates_nothing():
    draft = frame_draft(Frame(np.zeros((2, 2), np.uint8)))
    draft.fields.update(width=10**9, height=10**9)
    with pytest.raises(InputError, match="do not hold"):
        unpack_stream(Numbering().pack(draft)).pixels()


@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_input_gives_only_clean_errors(parser):
    read, refused = fuzz(parser, seed=0, cases=300)
    assert read and refused
