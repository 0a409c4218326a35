"""What a run sends its results to."""

import secrets
from collections import Counter
from typing import Any

import zmq

from .outcome import Outcome
from .wire import Draft, pack


class Outlet:
    """It never waits inside a call: it holds back what it cannot send yet, and says that it is `blocked`."""

    sockets: tuple[zmq.Socket, ...] = ()  # input on these wakes the run
    ready = True  # the run starts once all are
    blocked = False  # while one is, no frame enters the gate
    polling = False  # no input will say when to try again
    finished = True  # after `end`: all has been delivered
    wants_masks = False

    def send(self, outcome: Outcome) -> None:
        raise NotImplementedError

    def status(self, fields: dict[str, Any]) -> None:
        pass

    def end(self, outcome: str, error: str | None) -> None:
        pass

    def service(self, readable: set[object], now: float) -> None:
        """Raises IrisgateError if a receiver that must get everything has stalled or gone."""


class Numbering:
    """The run's id, and each topic's sequence numbers."""

    def __init__(self, run: str | None = None) -> None:
        self.run = run or secrets.token_hex(8)
        self.counts = Counter({"frame": 0, "result": 0, "template": 0, "status": 0})

    def pack(self, draft: Draft, **extra: Any) -> list[bytes]:
        fields = {**draft.fields, **extra, "run": self.run, "seq": self.counts[draft.topic]}
        self.counts[draft.topic] += 1
        return pack(draft.topic, fields, *draft.buffers, packed=draft.packed)

    def pack_end(self, outcome: str, error: str | None) -> list[bytes]:
        return self.pack(Draft("end", {"counts": dict(self.counts), "outcome": outcome, "error": error}))


def send_parts(socket: zmq.Socket, parts: list[Any]) -> None:
    """`send_multipart` without waiting, and without its checks, which cost as much as the sending."""
    for part in parts[:-1]:
        socket.send(part, _MORE_NOW)
    socket.send(parts[-1], _NOW)


_NOW, _MORE_NOW = int(zmq.DONTWAIT), int(zmq.DONTWAIT | zmq.SNDMORE)
