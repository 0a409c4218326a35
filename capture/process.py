"""The capture process: reads a source into the slots that it is lent. It can be killed at any moment.

It is told `open` and `slots`; it says `opened`, `frame`, `warning`, and `ended` or `lost`.
"""

import time
from contextlib import closing
from pathlib import Path

import msgspec

from ..configs.source import SourceSettings
from ..errors import IrisgateError
from .channel import Channel
from .frame import Frame
from .slots import Slots, header_of
from .source import Source

# Large frames use fewer slots, so that all of them fit a container's shared memory for as long as three frames do.
POOL_BYTES = 40 << 20
LEAST_SLOTS = 3


def capture(channel: Channel, spec: str, folder: Path) -> None:
    from .sources.opening import open_source  # here, so that only this process loads the decoders

    reader = _Reader(channel, Slots(folder))
    while True:
        settings = reader.next_request()
        try:
            reader.read(open_source(spec, settings))
        except IrisgateError as error:
            channel.send("lost", str(error), error.exit_status)


class _Reader:
    def __init__(self, channel: Channel, slots: Slots) -> None:
        self._channel, self._slots = channel, slots
        self._free: set[int] = set()
        self._started = False
        self._request: SourceSettings | None = None

    def next_request(self) -> SourceSettings:
        while self._request is None:
            self._listen()
        request, self._request = self._request, None
        return request

    def read(self, source: Source) -> None:
        self._channel.send("opened", source.name, source.live, source.reconnects, source.length, source.details)
        told = self._tell_warnings(source, 0)
        try:
            with closing(source.frames):
                while not self._started:
                    self._listen()
                for frame in source.frames:
                    self._pass_on(frame, source.live)
                    told = self._tell_warnings(source, told)
                    if self._request:
                        return
        finally:
            self._tell_warnings(source, told)
        self._channel.send("ended")

    def _pass_on(self, frame: Frame, live: bool) -> None:
        """A file waits for a slot. A live source must be read without pause, so its frame goes without pixels."""
        captured = time.monotonic()
        if live and self._channel.has_input():
            self._listen()
        usable = max(POOL_BYTES // frame.pixels.nbytes, LEAST_SLOTS)
        while (slot := min(self._free, default=usable)) >= usable:
            if live:
                self._channel.send("frame", None, header_of(frame), captured)
                return
            self._listen()
        self._free.remove(slot)
        self._slots.write(slot, frame.pixels)
        self._channel.send("frame", slot, header_of(frame), captured)

    def _listen(self) -> None:
        for kind, content in self._channel.receive():
            if kind == "open":
                self._request = msgspec.convert(content, SourceSettings)
            else:
                self._free.update(content)
                self._started = True

    def _tell_warnings(self, source: Source, told: int) -> int:
        for warning in source.warnings[told:]:
            self._channel.send("warning", warning)
        return len(source.warnings)
