"""Feed damaged input to each parser that irisgate has, and fail on anything but a value or an InputError.

python -m tools.checks.fuzz --seconds 600 [--only wire recording template iso]
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from irisgate.capture.formats.recording import read_recording
from irisgate.capture.formats.recording_writer import RecordingWriter
from irisgate.capture.frame import Frame
from irisgate.errors import InputError
from irisgate.pipeline.result import Reason, Result
from irisgate.pipeline.stream.outlet import Numbering
from irisgate.pipeline.stream.wire import Draft, frame_draft, unpack_stream
from irisgate.pipeline.templates.open_iris_format import VERSION, from_serialised, to_serialised
from irisgate.pipeline.templates.template import LAYOUTS, Template
from tools.checks import fuzz_iso
from tools.checks.fuzz_iso import damaged

ODD_VALUES = (None, True, -1, 0, 1, 9, 2**31, 2**63, 1e308, float("nan"), "", "é\0", "A" * 5000, [], [[]], {}, {"a": 1})
BATCH = 500


def with_odd_value(fields: dict[str, Any], chance: random.Random) -> dict[str, Any]:
    """One key, at any depth, dropped or given a value of another kind."""
    changed, key = dict(fields), chance.choice(list(fields))
    if isinstance(fields[key], dict) and fields[key] and chance.random() < 0.8:
        changed[key] = with_odd_value(fields[key], chance)
    elif chance.random() < 0.2:
        del changed[key]
    else:
        changed[key] = chance.choice(ODD_VALUES)
    return changed


def wire(chance: random.Random, _folder: Path) -> Callable[[], object]:
    numbering, frame = Numbering("run"), _frames(chance)[-1]
    code = chance.randbytes(LAYOUTS["gabor-1"].columns * 8)
    origin = {"source": "eye", "frame": 0, "time": 0.0}
    messages = [
        numbering.pack(frame_draft(frame, bytes(frame.pixels.size))),
        numbering.pack(Draft("result", Result.rejected(frame, Reason.NO_IRIS).to_map())),
        numbering.pack(Draft("template", origin | {"version": "gabor-1"}, (code, code))),
        numbering.pack_end("complete", None),
    ]

    def attempt() -> None:
        parts = list(chance.choice(messages))
        place, how = chance.randrange(len(parts)), chance.random()
        if how < 0.45:
            parts[1] = msgpack.packb(with_odd_value(msgpack.unpackb(parts[1]), chance))
        else:
            parts[place : place + 1] = [damaged(parts[place], chance)] if how < 0.95 else []
        message = unpack_stream(parts)
        if message.topic == "frame":
            assert message.to_frame().grey().shape == message.mask().shape
        elif message.topic == "template":
            message.template().bits()

    return attempt


def recording(chance: random.Random, folder: Path) -> Callable[[], object]:
    writer, frames = RecordingWriter(folder), _frames(chance)
    for frame in frames:
        writer.add(Result.rejected(frame, Reason.NO_IRIS).to_map(), frame)
    writer.close()
    files = {path: path.read_bytes() for path in sorted(folder.iterdir())}
    pictures = {frame.pixels.tobytes() for frame in frames}

    def attempt() -> None:
        path = chance.choice(list(files))
        if path.suffix != ".mkv" and chance.random() < 0.5:
            maps = [
                json.loads(text) for text in (files[path].splitlines() if path.suffix == ".jsonl" else [files[path]])
            ]
            place = chance.randrange(len(maps))
            maps[place] = with_odd_value(maps[place], chance)
            path.write_text("".join(json.dumps(fields) + "\n" for fields in maps))
        else:
            path.write_bytes(damaged(files[path], chance))
        try:
            for frame in read_recording(folder).frames:
                assert frame.fault or frame.pixels.tobytes() in pictures, "damage passed for a picture"
        finally:
            path.write_bytes(files[path])

    return attempt


def template(chance: random.Random, _folder: Path) -> Callable[[], object]:
    code = chance.randbytes(LAYOUTS[VERSION].columns * 8)
    fields = to_serialised(Template.from_bytes(VERSION, code, code))

    def attempt() -> None:
        key, how = chance.choice(list(fields)), chance.randrange(3)
        if how == 0:
            version: Any = chance.choice((*LAYOUTS, *ODD_VALUES))
            Template.from_bytes(version, damaged(code, chance), code).bits()
        elif how == 1:
            from_serialised(with_odd_value(fields, chance)).bits()
        else:
            from_serialised(fields | {key: damaged(fields[key].encode(), chance).decode("latin-1")}).bits()

    return attempt


PARSERS = {parser.__name__: parser for parser in (wire, recording, template)}


def fuzz(name: str, seed: int, cases: int) -> tuple[int, int]:
    """How many inputs were read, and how many were refused."""
    if name == "iso":
        return fuzz_iso.fuzz(seed, cases)
    refused = 0
    with tempfile.TemporaryDirectory() as folder:
        attempt = PARSERS[name](random.Random(seed), Path(folder))
        for case in range(cases):
            try:
                attempt()
            except InputError:
                refused += 1
            except Exception as error:
                error.add_note(f"{name}, seed {seed}, case {case}")
                raise
    return cases - refused, refused


def _frames(chance: random.Random) -> list[Frame]:
    noise = np.random.default_rng(chance.getrandbits(32))
    shallow = [Frame(noise.integers(0, 256, (6, 8), np.uint8), number=number, time=number / 30) for number in range(3)]
    return [*shallow, Frame(noise.integers(0, 4096, (5, 7), np.uint16), 12, number=3)]


def main() -> None:
    names = [*PARSERS, "iso"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=600, help="for each parser")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    for name in arguments.only:
        totals, seed, deadline = np.zeros(2, int), 0, time.monotonic() + arguments.seconds
        while time.monotonic() < deadline:
            totals += fuzz(name, seed := seed + 1, BATCH)
        print(f"{name}: {totals.sum():,} inputs, {totals[0]:,} read, {totals[1]:,} refused cleanly", flush=True)


if __name__ == "__main__":
    main()
