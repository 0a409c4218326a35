"""Damage ISO records at random, and fail on anything but a frame or an InputError.

python -m tools.checks.fuzz_iso --seconds 600 [MORE_RECORDS...]
"""

import argparse
import random
import struct
import time
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from irisgate.capture.formats.iso_export import make_iso_record
from irisgate.capture.formats.iso_record import read_representations
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.errors import InputError

HEADER_BYTES = 200  # the record's header and the image's own, where most of the damage goes
EXTREMES = (b"\0", b"\1", b"\2", b"\x7f", b"\xff", b"\0\0", b"\xff\xff", b"\0\0\0\0", b"\xff\xff\xff\xff")


def sound_records() -> list[bytes]:
    grey = render_still().pixels[::16, ::16]
    contour = np.array([[26, 15], [20, 21], [14, 15], [20, 9]], float)
    records = [
        make_iso_record(grey, contour, (None, None), side="left", quality=50, form=form)
        for form in ("cropped", "mosip")
    ]
    raw = grey[:4, :6].tobytes()
    fields = (0, 1, 45, 0, 2, 6, 4, 8, 1, 1, len(raw))
    return [*records, b"IIR\x00010\x00" + struct.pack(">I2xBHH2xHHHB17xBH7xI", *fields) + raw]


def damaged(record: bytes, chance: random.Random) -> bytes:
    data = bytearray(record)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(min(len(data), chance.choice((HEADER_BYTES, len(data)))) or 1)
        patch = chance.choice((chance.choice(EXTREMES), chance.randbytes(chance.randint(1, 4))))
        replaced = chance.choices((len(patch), 0, chance.randint(1, 20), len(data)), (16, 1, 1, 1))[0]
        data[at : at + replaced] = patch
    return bytes(data)


def fuzz(seed: int, cases: int, more: Sequence[bytes] = ()) -> tuple[int, int]:
    """How many opened, and how many were refused."""
    chance, records, refused = random.Random(seed), [*sound_records(), *more], 0
    for case in range(cases):
        try:
            for representation in read_representations(BytesIO(damaged(chance.choice(records), chance))):
                assert representation.frame().grey().ndim == 2
        except InputError:
            refused += 1
        except Exception as error:
            error.add_note(f"seed {seed}, case {case}")
            raise
    return cases - refused, refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    arguments = parser.parse_args()
    more, totals, seed = [path.read_bytes() for path in arguments.records], np.zeros(2, int), 0
    deadline = time.monotonic() + arguments.seconds
    while time.monotonic() < deadline:
        totals += fuzz(seed := seed + 1, 1000, more)
    print(f"{totals.sum()} damaged records: {totals[0]} opened, {totals[1]} refused cleanly, no other error")
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
