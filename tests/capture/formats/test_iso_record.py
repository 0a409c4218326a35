"""Records here are built and taken apart by byte offset, independently of the layouts in the source."""

import json
import struct
from datetime import datetime, timedelta, timezone
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

import irisgate
from irisgate.capture.formats.iso_export import FORMS, make_iso_record
from irisgate.capture.formats.iso_record import read_representations
from irisgate.capture.sources.images import list_images, read_image
from irisgate.capture.sources.opening import open_source
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.source import SourceSettings
from irisgate.errors import InputError
from tools.checks.fuzz_iso import fuzz


def encoded(pixels, kind):
    if kind == "raw":
        return pixels.astype(pixels.dtype.newbyteorder(">")).tobytes()
    Image.fromarray(pixels).save(file := BytesIO(), kind)
    return file.getvalue()


def record_2011(pixels, kind="PNG", eyes=(1,), properties=0, depth=8, qualities=1):
    image, body = encoded(pixels, kind), b""
    for eye in eyes:
        body += struct.pack(">I14xB", 52 + 5 * qualities + len(image), qualities) + bytes(5 * qualities)
        code = {"raw": 2, "JPEG2000": 10, "PNG": 14}[kind]
        body += struct.pack(">H4BHHB18xI", 1, eye, 1, code, properties, *pixels.shape[::-1], depth, len(image)) + image
    return b"IIR\x00020\x00" + struct.pack(">IHBB", 16 + len(body), len(eyes), 0, len(eyes)) + body


def record_2005(pixels, kind="raw", eyes=(1,), properties=0, depth=8, polar=0):
    image, code = encoded(pixels, kind), {"raw": 2, "JPEG2000": 14}[kind]
    body = b"".join(struct.pack(">BH7xI", eye, 1, len(image)) + image for eye in eyes)
    header = (45 + len(body), len(eyes), 45, properties, code, *pixels.shape[::-1], depth, polar)
    return b"IIR\x00010\x00" + struct.pack(">I2xBHH2xHHHBB16x", *header) + body


def frames_of(record):
    return [representation.frame() for representation in read_representations(BytesIO(record))]


EDITIONS = [(record_2011, kind) for kind in ("raw", "PNG", "JPEG2000")] + [
    (record_2005, "raw"),
    (record_2005, "JPEG2000"),
]


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=12)),
    st.sampled_from(EDITIONS),
    st.lists(st.integers(0, 2), min_size=1, max_size=3),
    st.integers(0, 2),
    st.integers(0, 2),
)
def test_any_picture_comes_back_upright_with_its_side(pixels, edition, eyes, horizontal, vertical):
    build, kind = edition
    stored = pixels[:: -1 if vertical == 2 else 1, :: -1 if horizontal == 2 else 1]
    frames = frames_of(build(stored, kind, eyes, horizontal | vertical << 2 | 0x40))
    assert [frame.side for frame in frames] == [(None, "right", "left")[eye] for eye in eyes]
    assert all(np.array_equal(frame.pixels, pixels) for frame in frames)


@pytest.mark.parametrize("build", [record_2011, record_2005])
def test_a_record_cut_anywhere_is_refused(build):
    record = build(np.ones((3, 4), np.uint8), "raw", eyes=(1, 2))
    for length in range(len(record)):
        with pytest.raises(InputError, match="cut off"):
            frames_of(record[:length])


def test_deep_raw_pixels_take_the_stated_depth():
    (frame,) = frames_of(record_2011(np.full((2, 2), 0x123, np.uint16), "raw", depth=12, qualities=3))
    assert frame.bits == 12 and frame.grey()[0, 0] == 0x12


def test_what_cannot_be_read_is_named():
    pixels = np.ones((3, 4), np.uint8)
    record = record_2011(pixels, "raw")
    cases = {
        "polar": record_2005(pixels, polar=1),
        "edition": record.replace(b"020", b"030"),
        "no image": record_2011(pixels, eyes=()),
        "not a raw 5x3": record[:46] + struct.pack(">H", 5) + record[48:],
        "megapixels": record[:46] + b"\xff" * 4 + record[50:],
        "cut off": record[:69] + b"\xff" * 4 + record[73:],
    }
    for cause, data in cases.items():
        with pytest.raises(InputError, match=cause):
            frames_of(data)


def test_damaged_records_give_only_our_own_errors():
    opened, refused = fuzz(seed=0, cases=1500)
    assert opened > 100 and refused > 100


def test_a_record_is_a_source_under_any_name(tmp_path):
    (path := tmp_path / "both.dat").write_bytes(record_2011(np.ones((3, 4), np.uint8), eyes=(2, 1)))
    frames = open_source(str(path), SourceSettings()).frames
    assert [(frame.number, frame.side, frame.reset) for frame in frames] == [(0, "left", True), (1, "right", True)]
    assert list_images(tmp_path) == [path]


def test_segment_finds_the_same_circles_in_a_png_and_in_flipped_records(cli, tmp_path):
    pixels = render_still(x=40, y=-20).pixels
    (folder := tmp_path / "in").mkdir()
    (folder / "a.png").write_bytes(encoded(pixels, "PNG"))
    (folder / "b.iso").write_bytes(record_2011(pixels[:, ::-1], "JPEG2000", eyes=(2,), properties=0b0110))
    (folder / "c.iso").write_bytes(record_2005(pixels[::-1, ::-1], properties=0b1010))
    cli("segment", folder, "--out", tmp_path / "out")
    eyes = [json.loads(line)["eyes"][0] for line in (tmp_path / "out" / "results.jsonl").read_text().splitlines()]
    assert [eye["side"] for eye in eyes] == [None, "left", "right"]
    assert all((eye["pupil"], eye["iris"]) == (eyes[0]["pupil"], eyes[0]["iris"]) for eye in eyes)


def test_the_public_samples_open(samples):
    frames = {path.name: read_image(path) for path in list_images(samples / "iso19794-6")}
    assert {name: (frame.pixels.shape, frame.side) for name, frame in frames.items()} == {
        "mockmds_Default_Registration_Left_Iris.iso": ((313, 417), "left"),
        "mosip_Sample_IRIS.iso": ((480, 640), "left"),
        "mosip_info_left_auth.iso": ((293, 391), "left"),
        "mosip_info_right_registration.iso": ((284, 380), "right"),
        "mosip_info_right_registration.jp2": ((284, 380), None),
        "nist_iris01.iso2011": ((47, 76), "left"),
    }


def export(eye, form, **more):
    turn = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    contour = np.array(eye.iris[:2]) + eye.iris.radius * np.column_stack([np.cos(turn), np.sin(turn)])
    return make_iso_record(eye.pixels, contour, eye.lids, side="left", quality=87.4, form=form, **more)


@pytest.mark.parametrize(
    ("form", "image_type", "image_format", "size", "centre"),
    [
        ("vga", 2, 14, (640, 480), (350, 240)),
        ("cropped", 3, 14, (336, 252), (168, 126)),
        ("masked", 7, 14, (336, 252), (168, 126)),
        ("mosip", 3, 10, (336, 252), (168, 126)),
        ("mosip-auth", 7, 10, (336, 252), (168, 126)),
    ],
)
def test_written_records_field_by_field(form, image_type, image_format, size, centre):
    record = export(
        render_still(x=30), form, captured=datetime(2026, 3, 4, 7, 6, 7, 89_000, timezone(timedelta(hours=2)))
    )
    assert struct.unpack_from(">4s4sIHBB", record) == (b"IIR\0", b"020\0", len(record), 1, 0, 1)
    assert struct.unpack_from(">IH5BH", record, 16) == (len(record) - 16, 2026, 3, 4, 5, 6, 7, 89)
    assert struct.unpack_from(">BHHBBHH", record, 29) == (0, 0, 0, 1, 87, 0, 0)
    assert struct.unpack_from(">H4BHHB", record, 40) == (1, 2, image_type, image_format, 0b0101, *size, 8)
    assert struct.unpack_from(">3H6HI", record, 51) == (
        0,
        0xFFFF,
        0xFFFF,
        *np.repeat((*centre, 210), 2),
        len(record) - 73,
    )
    image = Image.open(BytesIO(record[73:]))
    assert (image.format, image.mode, image.size) == ({14: "PNG", 10: "JPEG2000"}[image_format], "L", size)


def test_crops_are_lossless_and_padded_with_black():
    eye = render_still(x=-200)
    for form in ("cropped", "mosip"):
        (frame,) = frames_of(export(eye, form))
        assert np.array_equal(frame.pixels[:, 48:], eye.pixels[114:366, :288]) and not frame.pixels[:, :48].any()


def test_the_masked_form_hides_lids_and_sclera_but_not_the_iris():
    eye = render_still()
    masked, plain = (frames_of(export(eye, form))[0].pixels for form in ("masked", "cropped"))
    assert (masked[5, 168], masked[246, 168], masked[136, 30], masked[136, 306]) == (128, 128, 200, 200)
    assert np.array_equal(masked[70:190, 110:226], plain[70:190, 110:226])


def test_an_iris_too_large_for_vga_is_shrunk_to_fit():
    record = export(render_still(scale=2.2), "vga")
    assert struct.unpack_from(">6H", record, 57) == (320, 320, 240, 240, 400, 400)


@pytest.mark.parametrize("form", FORMS)
def test_written_records_match_the_live_template(form):
    def template(pixels):
        (eye,) = irisgate.segment(pixels).eyes
        return eye, irisgate.encode(pixels, eye)

    pixels = render_still().pixels
    eye, live = template(pixels)
    lids = (eye.eyelids.upper, eye.eyelids.lower)
    (frame,) = frames_of(make_iso_record(pixels, eye.iris.contour, lids, side=None, quality=50, form=form))
    assert irisgate.compare(live, template(frame.pixels)[1]) < 0.2
