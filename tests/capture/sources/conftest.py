from fractions import Fraction

import av
import numpy as np
import pytest

from irisgate.capture.sources.opening import open_source
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.configs.source import SourceSettings
from irisgate.errors import IrisgateError


@pytest.fixture(scope="session")
def eye():
    return render_still().pixels


@pytest.fixture(scope="session")
def pictures(eye):
    """Forty small frames, all different."""
    return [np.ascontiguousarray(eye[120 + step : 360 + step : 2, 160:480:2]) for step in range(40)]


@pytest.fixture(scope="session")
def read():
    return lambda spec, **settings: list(open_source(str(spec), SourceSettings(**settings)).frames)


@pytest.fixture(scope="session")
def read_to_fault():
    """The frames that come before the error, and the error."""

    def run(spec, **settings):
        frames = []
        with pytest.raises(IrisgateError) as caught:
            for frame in open_source(str(spec), SourceSettings(**settings)).frames:
                frames.append(frame)
        assert "\n" not in str(caught.value)
        return frames, caught.value

    return run


@pytest.fixture(scope="session")
def write_video():
    def write(path, images, codec="ffv1", layout="gray", *, full=None, times=None, prepare=None, muxer=None, **options):
        """`times` are in milliseconds. YUV is written in limited range unless `full` is set."""
        with av.open(str(path), "w", options=muxer or {}) as container:
            stream = container.add_stream(codec, rate=25, options=options)
            encoder = stream.codec_context
            encoder.height, encoder.width = images[0].shape[:2]
            encoder.pix_fmt, encoder.thread_count = layout, 1
            colour_range = 2 if full or not layout.startswith("yu") or "yuvj" in layout else 1
            encoder.color_range = colour_range
            if times:
                stream.time_base = encoder.time_base = Fraction(1, 1000)
            if prepare:
                prepare(stream)
            for index, image in enumerate(images):
                given = "rgb24" if image.ndim == 3 else "gray" if image.dtype == np.uint8 else layout
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), given)
                frame = frame.reformat(format=layout, src_color_range=2, dst_color_range=colour_range)
                frame.pts, frame.time_base = (times[index], Fraction(1, 1000)) if times else (index, Fraction(1, 25))
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write
