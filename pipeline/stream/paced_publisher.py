"""The publisher of a file with `--wait-for`: lossless for the awaited subscribers, and never slowed by the others.

Both kinds share one endpoint, while ZeroMQ's choice between waiting and dropping covers a whole socket. So the socket
is told that the awaited subscribers want everything and the others nothing, and each message is sent twice: to those
that match, refusing to drop, and to those that do not match, dropping. A SUB socket filters its topics by itself.
"""

import select
import struct
import sys
from collections import Counter, deque
from typing import Any

import zmq

from ...errors import IrisgateError
from .audience import Peer, topics_of
from .outlet import send_parts
from .publisher import Publisher
from .sockets import Sockets


class PacedPublisher(Publisher):
    def __init__(self, sockets: Sockets, endpoint: str, run: str | None, wait_for: int, stall_timeout: float) -> None:
        super().__init__(sockets, endpoint, run, wait_for, xpub_manual=True)
        self._audience.on_awaited = lambda: self._socket.subscribe(b"")
        self._stall_timeout = stall_timeout
        self._held: deque[list[Any]] = deque()
        self._for_awaited: set[str] = set()
        self._for_others: set[str] = set()
        self._end_sent: zmq.MessageTracker | None = None
        self._now = self._moved = 0.0
        self._unsent_bytes = 0

    def service(self, readable: set[object], now: float) -> None:
        super().service(readable, now)
        self._now = now
        if not self.blocked:
            self._moved = now
        self._send_held()
        awaited = self._audience.awaited
        if self._end_sent and not self._held:
            # A subscriber that is behind when the connection closes may never be handed the rest.
            unsent = sum(_unsent_bytes(peer) for peer in awaited)
            if unsent != self._unsent_bytes:
                self._unsent_bytes, self._moved = unsent, now
            self.finished = self._end_sent.done and unsent == 0
            self.blocked = self.polling = not self.finished
        elif gone := [peer for peer in awaited if not peer.connected]:
            raise IrisgateError(f"{gone[0].name} left before the end of the stream")
        if now - self._moved > self._stall_timeout:
            name = max(awaited, key=_unsent_bytes).name
            raise IrisgateError(f"{name} stalled: it read nothing for {self._stall_timeout:g} s")

    def _note_subscriptions(self, prefixes: Counter[bytes]) -> None:
        super()._note_subscriptions(prefixes)
        awaited = sum((peer.prefixes for peer in self._audience.awaited), Counter())
        self._for_awaited, self._for_others = topics_of(awaited), topics_of(prefixes - awaited)

    def _deliver(self, topic: str, parts: list[Any]) -> None:
        if topic in self._for_others:
            self._set_mode(awaited=False)
            send_parts(self._socket, parts)
        if topic == "end":
            last = zmq.Frame(parts[-1], track=True, copy=False)
            parts, self._end_sent, self.finished = [*parts[:-1], last], last.tracker, False
        if topic == "end" or topic in self._for_awaited:
            self._held.append(parts)
            self._send_held()

    def _send_held(self) -> None:
        if self._held:
            self._set_mode(awaited=True)
        while self._held:
            try:
                send_parts(self._socket, self._held[0])
            except zmq.Again:
                break
            self._held.popleft()
            self._moved = self._now
        self.blocked = self.polling = bool(self._held) or not self.finished

    def _set_mode(self, awaited: bool) -> None:
        self._socket.set(zmq.XPUB_NODROP, awaited)
        self._socket.set(zmq.INVERT_MATCHING, not awaited)


def _unsent_bytes(peer: Peer) -> int:
    """What this machine's kernel still holds for a subscriber; off Linux, only whether it is full."""
    try:
        if not peer.connected:
            return 0
        if sys.platform != "linux":
            return 0 if select.select([], [peer.descriptor], [], 0)[1] else 1
        import fcntl
        import termios

        return struct.unpack("i", fcntl.ioctl(peer.descriptor, termios.TIOCOUTQ, bytes(4)))[0]
    except OSError:
        return 0  # closed a moment ago
