"""How many bits of a 16-bit source are in use, when neither a setting nor the file says."""

from collections.abc import Generator
from contextlib import closing

from ...errors import IrisgateError
from ..frame import Frame
from ..pixels import depth_of, with_depth

# Frames looked at before the first is released: a clip may start dark, and an emitter may light every other frame.
FILE_LOOKAHEAD, LIVE_LOOKAHEAD = 30, 4
CONTAINER_BITS = 16


def with_steady_depth(frames: Generator[Frame], warnings: list[str], lookahead: int) -> Generator[Frame]:
    """One depth for the whole source, so that a dark frame stays dark. It is raised rather than let a frame clip."""
    bits = 8
    held: list[Frame] = []
    with closing(frames):
        try:
            for seen, frame in enumerate(frames, 1):
                undecided = frame.bits == CONTAINER_BITS and bits < CONTAINER_BITS
                if undecided and (needed := depth_of(frame.pixels)) > bits:
                    if seen > lookahead:
                        warnings.append(
                            f"frame {frame.number} needs {needed} bits, and those before it were read as {bits};"
                            " give --bits to read all alike"
                        )
                    bits = needed
                held.append(frame)
                if not undecided or seen >= lookahead:
                    yield from _released(held, bits)
        except IrisgateError:
            yield from _released(held, bits)
            raise
    yield from _released(held, bits)


def _released(held: list[Frame], bits: int) -> Generator[Frame]:
    while held:
        frame = held.pop(0)
        yield with_depth(frame, bits) if frame.bits == CONTAINER_BITS else frame
