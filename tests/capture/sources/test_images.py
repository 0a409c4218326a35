import os
import struct
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from irisgate.capture.sources.images import list_images, read_image, read_pictures
from irisgate.configs.source import SourceSettings
from irisgate.errors import InputError

ORIENTATION_TAG = 0x0112


@pytest.fixture
def picture(pictures):
    return pictures[0]


@pytest.mark.parametrize("suffix", [".png", ".BMP", ".Tif", ".pgm", ".jp2"])
def test_the_same_picture_in_every_form(tmp_path, picture, suffix):
    modes = {".BMP": "L RGB RGBA P", ".pgm": "L RGB", ".jp2": "L LA RGB RGBA"}.get(suffix, "L LA RGB RGBA P")
    for mode in modes.split():
        image = Image.fromarray(picture).convert(mode)
        if mode == "P":  # indices that are not the grey levels
            image = Image.fromarray(255 - picture)
            image.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
        if "A" in mode:
            image.putalpha(200)
        image.save(path := tmp_path / f"Глаз 目 {mode}{suffix}")
        frame = read_image(path)
        assert np.array_equal(frame.pixels, picture) and not frame.colour, mode


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".pnm", ".jp2"])
@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_deep_pixels_keep_their_values(tmp_path, picture, suffix, bits):
    deep = np.rint(picture * ((2**bits - 1) / 255)).astype(np.uint16)
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == ".jp2" else []
    for image in (deep, np.dstack([deep] * 3)):
        (path := tmp_path / f"deep{suffix}").write_bytes(cv2.imencode(suffix, image, lossless)[1])
        frame = read_image(path)
        assert frame.bits == bits and np.array_equal(frame.pixels, deep) and np.array_equal(frame.grey(), picture)


def test_rarer_layouts(tmp_path, picture):
    twelve = (picture.astype(np.uint16) << 4).astype(">u2")
    (tmp_path / "maxval.pgm").write_bytes(b"P5 160 120 4095\n" + twelve.tobytes())
    Image.fromarray(twelve).save(tmp_path / "big-endian.tif")
    Image.fromarray(picture.astype(np.float32) / 255).save(tmp_path / "float.tif")
    Image.fromarray(picture).save(tmp_path / "lzw.tif", compression="tiff_lzw")
    Image.fromarray(picture).save(tmp_path / "misnamed.jpg", "PNG")
    for path in list_images(tmp_path):
        assert np.array_equal(read_image(path).grey(), picture), path.name


def test_a_setting_overrides_the_inferred_depth(tmp_path, picture):
    Image.fromarray(picture.astype(np.uint16) << 2).save(tmp_path / "dim.png")
    assert np.array_equal(read_image(tmp_path / "dim.png", SourceSettings(bits=12)).grey(), picture >> 2)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg", ".webp"])
def test_orientation_tags(tmp_path, picture, suffix):
    stored = {2: picture[:, ::-1], 3: picture[::-1, ::-1], 5: picture.T, 6: np.rot90(picture), 8: np.rot90(picture, -1)}
    for tag, pixels in stored.items():
        exif = Image.Exif()
        exif[ORIENTATION_TAG] = tag
        options = {".jpg": {"quality": 100}, ".webp": {"lossless": True}}.get(suffix, {})
        Image.fromarray(pixels).save(path := tmp_path / f"{tag}{suffix}", exif=exif, **options)
        assert np.abs(read_image(path).pixels.astype(int) - picture).max() <= (2 if suffix == ".jpg" else 0), tag


def test_a_folder_is_read_in_natural_order_past_clutter_and_bad_files(tmp_path, pictures, read, capfd):
    names = ["eye1.png", "EYE2.PNG", "eye2b.bmp", "eye10.tif", "Глаз.png"]
    for name, picture in zip(names, pictures, strict=False):
        Image.fromarray(picture).save(tmp_path / name)
    for clutter in ("Thumbs.db", ".DS_Store", "._eye1.png", "notes.txt"):
        (tmp_path / clutter).write_bytes(b"\0\5\26\7 clutter")
    (tmp_path / "eye3.png").write_bytes((tmp_path / "eye1.png").read_bytes()[:3000])
    (tmp_path / "eye4.png").touch()
    (tmp_path / "eye5.jpg").write_text("words")
    frames = read(tmp_path)
    assert [frame.source for frame in frames if not frame.fault] == [str(tmp_path / name) for name in names]
    assert [frame.number for frame in frames] == list(range(8)) and all(frame.reset for frame in frames)
    for frame, cause in zip(frames[3:6], ("cut off", "empty", "not an image"), strict=True):
        assert cause in frame.fault
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".tif", ".pgm", ".jp2"])
def test_one_cut_image_is_an_error(tmp_path, picture, read, suffix):
    Image.fromarray(picture).save(path := tmp_path / f"cut{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut off"):
        read(path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not Unicode")
def test_trees_with_links_and_undecodable_names(tmp_path, picture):
    for folder in ("p10", "p9", "__MACOSX", ".thumbnails"):
        (tmp_path / folder).mkdir()
        Image.fromarray(picture).save(tmp_path / folder / os.fsdecode(b"\xe9.png"))
    (tmp_path / "p9" / "up").symlink_to(tmp_path)
    paths = list_images(tmp_path, recursive=True)
    assert [path.parent.name for path in paths] == ["p9", "p10"]
    assert read_image(paths[0]).source.encode().endswith(rb"\xe9.png")


def test_an_empty_folder(tmp_path, read):
    with pytest.raises(InputError, match="holds no images"):
        read(tmp_path)


def test_a_tiff_stack_is_a_clip_with_one_depth(tmp_path, pictures, read):
    lit = [pictures[0] // 32, *pictures[:2]]
    first, *rest = (Image.fromarray(picture.astype(np.uint16) << 4) for picture in lit)
    first.save(path := tmp_path / "stack.tif", save_all=True, append_images=rest)
    frames = read(path, rate=10)
    assert all(np.array_equal(frame.grey(), picture) for frame, picture in zip(frames, lit, strict=True))
    assert [(frame.time, frame.reset) for frame in frames] == [(0, True), (0.1, False), (0.2, False)]
    assert [frame.number for frame in read_pictures(path)] == [0, 1, 2]


@pytest.mark.parametrize("side", [9000, 60_000])
def test_an_oversized_image_is_refused_from_its_header(tmp_path, picture, side):
    Image.fromarray(picture).save(path := tmp_path / "huge.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    assert "limit of 80 megapixels" in read_image(path).fault
