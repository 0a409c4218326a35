from fractions import Fraction

import av
import numpy as np
import pytest

from irisgate.capture.pixels import COLOUR_WARNING
from irisgate.capture.sources.opening import open_source
from irisgate.configs.source import SourceSettings
from irisgate.errors import InputError


def worst_error(frames, pictures):
    return max(
        np.abs(frame.grey().astype(int) - picture).mean() for frame, picture in zip(frames, pictures, strict=True)
    )


@pytest.mark.parametrize(
    ("name", "codec", "layout", "options", "tolerance"),
    [
        ("grey.mkv", "ffv1", "gray", {}, 0),
        ("limited.mp4", "libx264", "yuv420p", {"qp": "0"}, 0.3),
        ("full.mp4", "libx264", "yuv420p", {"qp": "0", "full": True}, 0),
        ("reordered.mp4", "libx264", "yuv420p", {"qp": "4", "bf": "3"}, 1),
        ("reordered.avi", "libx264", "yuv420p", {"qp": "4", "bf": "3"}, 1),
        ("xvid.avi", "mpeg4", "yuv420p", {"qmax": "2", "bf": "2"}, 2.5),
        ("transport.ts", "libx264", "yuv420p", {"qp": "4"}, 1),
        ("fragments.mp4", "libx264", "yuv420p", {"qp": "4", "muxer": {"movflags": "frag_keyframe+empty_moov"}}, 1),
        ("ten.mkv", "ffv1", "yuv420p10le", {}, 0.6),
        ("motion.AVI", "mjpeg", "yuvj422p", {"qmax": "2"}, 2),
        ("packed.avi", "rawvideo", "yuyv422", {}, 0.6),
        ("bottom-up.avi", "rawvideo", "bgr24", {}, 0),
        ("raw-grey.avi", "rawvideo", "gray", {}, 0),
        ("глаз 目 100%d: é.mov", "png", "rgb24", {}, 0),
    ],
)
def test_every_kind_gives_full_range_grey_at_its_true_times(
    tmp_path, pictures, write_video, read, name, codec, layout, options, tolerance
):
    frames = read(write_video(tmp_path / name, pictures[:12], codec, layout, **options))
    assert worst_error(frames, pictures[:12]) <= tolerance
    assert [frame.time - frames[0].time for frame in frames] == pytest.approx(np.arange(12) / 25)
    assert [(frame.number, frame.reset) for frame in frames] == [(number, number == 0) for number in range(12)]
    assert {frame.time_source for frame in frames} == {"container"}


@pytest.mark.parametrize(
    ("layout", "bits"), [("gray10le", 10), ("gray12le", 12), *(("gray16le", n) for n in (8, 10, 12, 16))]
)
def test_deep_video_keeps_its_values_and_one_depth_after_a_dark_start(
    tmp_path, pictures, write_video, read, layout, bits
):
    lit = [pictures[0] // 32, *pictures[:3], pictures[0] // 32]
    deep = [picture.astype(np.uint16) << (bits - 8) for picture in lit]
    frames = read(write_video(tmp_path / "deep.mkv", deep, layout=layout))
    assert {frame.bits for frame in frames} == {bits}
    assert all(np.array_equal(frame.pixels, values) for frame, values in zip(frames, deep, strict=True))
    assert worst_error(frames, lit) == 0


def test_depth_rises_rather_than_clip_and_a_setting_fixes_it(tmp_path, pictures, write_video, read):
    bright = pictures[0].astype(np.uint16) << 4
    path = write_video(tmp_path / "late.mkv", [bright // 8] * 35 + [bright], layout="gray16le")
    source = open_source(str(path), SourceSettings())
    assert np.array_equal(list(source.frames)[-1].grey(), pictures[0])
    assert "--bits" in source.warnings[0]
    assert {frame.bits for frame in read(path, bits=12)} == {12}


def test_odd_sizes(tmp_path, pictures, write_video, read):
    odd = [picture[:101, :133] for picture in pictures[:2]]
    assert worst_error(read(write_video(tmp_path / "odd.mkv", odd, layout="yuv420p")), odd) < 0.3


@pytest.mark.parametrize(("turns", "mirrored"), [(1, False), (2, False), (3, False), (0, True), (1, True)])
def test_rotation_tag_is_applied(tmp_path, pictures, write_video, read, turns, mirrored):
    stored = [np.rot90(picture[:, ::-1] if mirrored else picture, -turns) for picture in pictures[:3]]
    path = write_video(
        tmp_path / "turned.mp4", stored, "libx264", "yuv420p", qp="0",
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )  # fmt: skip
    assert worst_error(read(path), pictures[:3]) < 0.3


@pytest.mark.parametrize("name", ["varied.mp4", "varied.mkv"])
def test_variable_rate_times_are_exact_to_the_last_frame(tmp_path, pictures, write_video, read, name):
    times = [0, 10, 50, 51, 400, 433, 1500, 1510]
    frames = read(write_video(tmp_path / name, pictures[:8], "libx264", "yuv420p", times=times))
    assert [1000 * frame.time for frame in frames] == pytest.approx(times)


@pytest.mark.parametrize(
    ("name", "codec", "layout"), [("a.h264", "libx264", "yuv420p"), ("a.mjpeg", "mjpeg", "yuvj420p")]
)
def test_times_that_the_file_lacks_are_flagged(tmp_path, pictures, write_video, read, name, codec, layout):
    frames = read(write_video(tmp_path / name, pictures[:6], codec, layout))
    assert {frame.time_source for frame in frames} == {"estimated"}
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.04] * 5)


def test_a_repeated_time_is_estimated_and_the_rest_stay_true(tmp_path, pictures, write_video, read):
    with (
        av.open(write_video(tmp_path / "a.mkv", pictures[:4], g="1")) as sound,
        av.open(tmp_path / "b.mkv", "w") as odd,
    ):
        stream = odd.add_stream_from_template(sound.streams[0])
        for packet, stamp in zip(sound.demux(), (0, 40, 40, 120), strict=False):
            packet.stream, packet.pts, packet.dts = stream, stamp, stamp
            odd.mux(packet)
    assert [(round(frame.time, 3), frame.time_source) for frame in read(tmp_path / "b.mkv")] == [
        (0, "container"), (0.04, "container"), (0.06, "estimated"), (0.12, "container"),
    ]  # fmt: skip


def test_a_size_change_midway(tmp_path, pictures, write_video, read):
    parts = [
        write_video(tmp_path / f"{step}.ts", [image[::step, ::step] for image in pictures[:5]], "libx264", "yuv420p")
        for step in (1, 2)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames = read(tmp_path / "joined.ts")
    assert [frame.pixels.shape for frame in frames] == [(120, 160)] * 5 + [(60, 80)] * 5
    assert np.all(np.diff([frame.time for frame in frames]) > 0)


def test_colour_is_warned_of_and_grey_is_not(tmp_path, pictures, write_video):
    grey = pictures[0]
    for image, expected in ((np.dstack([grey, 255 - grey, grey // 2]), [COLOUR_WARNING]), (np.dstack([grey] * 3), [])):
        path = write_video(tmp_path / "colour.mkv", [image] * 2, layout="yuv420p")
        assert open_source(str(path), SourceSettings()).warnings == expected


KINDS = [
    ("a.mp4", "libx264", "yuv420p", {"qp": "4", "g": "5", "muxer": {"movflags": "faststart"}}),
    ("a.mkv", "ffv1", "gray", {"level": "3", "g": "1"}),
    ("a.mkv", "libx264", "yuv420p", {"qp": "4", "g": "5", "bf": "0"}),
    ("a.avi", "mjpeg", "yuvj420p", {"qmax": "2"}),
    ("a.avi", "mpeg4", "yuv420p", {"qmax": "2", "g": "5"}),
]


@pytest.mark.parametrize(("name", "codec", "layout", "options"), KINDS)
def test_a_cut_video_gives_its_frames_and_then_says_so(
    tmp_path, pictures, write_video, read, read_to_fault, name, codec, layout, options
):
    path = write_video(tmp_path / name, pictures, codec, layout, **options)
    whole, data = {round(frame.time, 3): frame.pixels for frame in read(path)}, path.read_bytes()
    with av.open(path) as container:
        starts = [packet.pos for packet in container.demux() if packet.size]
    for cut, least in ((starts[20] + 50, 17), (starts[20] - 8, 17), (starts[-1] + 20, 36), (starts[-1], 36)):
        path.write_bytes(data[:cut])
        frames, error = read_to_fault(path)
        sound = [frame for frame in frames if not frame.fault]
        assert isinstance(error, InputError) and "cut off" in str(error)
        assert least <= len(sound) < 40
        assert all(np.array_equal(frame.pixels, whole[round(frame.time, 3)]) for frame in sound)


@pytest.mark.parametrize(("name", "codec", "layout", "options"), KINDS)
def test_damage_midway_is_reported_and_reading_goes_on(
    tmp_path, pictures, write_video, read, read_to_fault, name, codec, layout, options
):
    path = write_video(tmp_path / name, pictures, codec, layout, **options)
    whole, data = read(path), bytearray(path.read_bytes())
    with av.open(path) as container:
        packet = list(container.demux())[20]
    middle = packet.pos + packet.size // 2
    data[middle : middle + 400] = b"\xff\x00" * 200
    path.write_bytes(data)
    frames, error = read_to_fault(path)
    assert "damaged near frame" in str(error)
    assert len(frames) == 40 and frames[20].fault
    assert all(frame.fault or np.array_equal(frame.pixels, whole[frame.number].pixels) for frame in frames)
    assert not frames[-1].fault


def test_an_avi_whose_frames_fill_several_slots_is_whole(tmp_path, pictures, write_video, read):
    whole = write_video(tmp_path / "whole.mov", pictures[:6], "mjpeg", "yuvj420p")
    with av.open(whole) as source, av.open(tmp_path / "copy.avi", "w") as copy:
        stream = copy.add_stream_from_template(source.streams[0])
        stream.time_base = Fraction(1, 100)
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            copy.mux(packet)
    assert [frame.time for frame in read(tmp_path / "copy.avi")] == pytest.approx(np.arange(6) / 25)


def test_matroska_cut_between_clusters(tmp_path, pictures, write_video, read_to_fault):
    path = write_video(tmp_path / "a.mkv", pictures, g="1", muxer={"cluster_time_limit": "200"})
    data = path.read_bytes()
    path.write_bytes(data[: data.rindex(bytes.fromhex("1f43b675")) + 4])
    frames, error = read_to_fault(path)
    assert 30 <= len(frames) < 40 and "cut off" in str(error)


@pytest.mark.parametrize("name", ["trimmed.mp4", "sound.mkv"])
def test_a_trimmed_start_or_longer_sound_is_no_damage(tmp_path, pictures, write_video, read, name):
    hidden = 10 if name == "trimmed.mp4" else 0
    whole = write_video(tmp_path / "whole.mp4", pictures, "libx264", "yuv420p", qp="4")
    with av.open(whole) as source, av.open(tmp_path / name, "w") as copy:
        video, sound = copy.add_stream_from_template(source.streams[0]), copy.add_stream("aac", rate=8000)
        for packet in filter(lambda packet: packet.size, source.demux()):
            shift = int(hidden / 25 / packet.time_base)
            packet.stream, packet.pts, packet.dts = video, packet.pts - shift, packet.dts - shift
            copy.mux(packet)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        copy.mux(sound.encode(silence) + sound.encode())
    np.save(tmp_path / "times.npy", np.arange(40 - hidden) / 30)
    assert worst_error(read(tmp_path / name, timestamps=str(tmp_path / "times.npy")), pictures[hidden:]) < 1


def test_a_lost_stretch_of_matroska_does_not_pass_for_a_pause(tmp_path, pictures, write_video, read_to_fault):
    path = write_video(tmp_path / "a.mkv", pictures, g="1")
    data = path.read_bytes()
    third = len(data) // 3
    path.write_bytes(data[:third] + bytes(third) + data[2 * third :])
    frames, error = read_to_fault(path)
    assert "damaged" in str(error) and frames[-1].time == pytest.approx(39 / 25)


def test_files_that_are_not_videos_are_named_for_what_they_are(tmp_path, pictures, write_video):
    whole = write_video(tmp_path / "whole.mp4", pictures, "libx264", "yuv420p").read_bytes()
    sound = b"RIFF\x24\x01\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x40\x1f\0\0\1\0\x08\0data\0\1\0\0" + bytes(256)
    cases = {
        "empty.mp4": (b"", "is empty"),
        "words.mp4": (b"not a video\n" * 50, "not a video"),
        "notes.txt": (b"not a video\n" * 500, "no video|not a video"),
        "noise.bin": (np.random.default_rng(0).bytes(64_000), "no video|not a video"),
        "cut.mp4": (whole[: len(whole) // 2], "cut off"),
        "sound.wav": (sound, "holds no video"),
        "huge.y4m": (b"YUV4MPEG2 W12000 H12000 F25:1 Cmono\nFRAME\n" + bytes(99), "limit of 80 megapixels"),
        "missing.mp4": (None, "no such file"),
    }
    for name, (data, cause) in cases.items():
        if data is not None:
            (tmp_path / name).write_bytes(data)
        with pytest.raises(InputError, match=f"{name}.*({cause})"):
            open_source(str(tmp_path / name), SourceSettings())


def test_sample_clips_are_whole(samples, read):
    for name, count in (("eyeloop_human_3blink.mp4", 284), ("etvr_demo3.mp4", 1422)):
        assert len(read(samples / name)) == count
