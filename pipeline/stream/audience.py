"""Who is subscribed to what, and which subscribers a run waits for."""

import math
from collections import Counter
from dataclasses import dataclass, field

import zmq
from zmq.utils.monitor import recv_monitor_message

from .wire import DEFAULT_TOPICS

SETTLE_SECONDS = 0.1  # a subscriber's other subscriptions may come just after the one that matches `end`
SUBSCRIBE, UNSUBSCRIBE = b"\x01", b"\x00"


@dataclass(eq=False)
class Peer:
    descriptor: int  # of its connection: the one thing by which ZeroMQ tells subscribers apart
    name: str = ""
    prefixes: Counter[bytes] = field(default_factory=Counter)
    connected: bool = True


class Audience:
    def __init__(self, socket: zmq.Socket, wait_for: int) -> None:
        self.prefixes: Counter[bytes] = Counter()  # of all subscribers
        self.awaited: list[Peer] = []  # the first `wait_for` to match `end`
        self.on_awaited = lambda: None  # called while that subscriber is the socket's latest
        self._socket, self._wait_for = socket, wait_for
        self._monitor = socket.get_monitor_socket(zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED) if wait_for else None
        self._peers: dict[int, Peer] = {}
        self._complete_at = math.inf
        self._closed = wait_for == 0
        self.sockets = (socket, self._monitor) if self._monitor else (socket,)
        if self._monitor:
            self._monitor.linger = 0

    def update(self, now: float) -> None:
        self._follow_connections()
        while self._socket.poll(0):
            message = self._socket.recv(copy=False)
            action, prefix = message.bytes[:1], message.bytes[1:]
            if action == UNSUBSCRIBE:
                self.prefixes -= Counter([prefix])
            elif action == SUBSCRIBE:
                self.prefixes[prefix] += 1
                if self._monitor:
                    self._note_peer(message, prefix, now)

    def is_complete(self, now: float) -> bool:
        """Once it is, the awaited subscribers are settled for good."""
        self._closed |= len(self.awaited) == self._wait_for and now >= self._complete_at
        return self._closed

    def _note_peer(self, message: zmq.Frame, prefix: bytes, now: float) -> None:
        self._follow_connections()
        try:
            peer, address = self._peers[int(message.get(zmq.SRCFD))], str(message.get("Peer-Address"))
        except (KeyError, zmq.ZMQError):
            return  # it has already left
        peer.prefixes[prefix] += 1
        if b"end".startswith(prefix) and peer not in self.awaited and len(self.awaited) < self._wait_for:
            self.awaited.append(peer)
            place = f"process {address.rsplit(':', 1)[1]}" if address.count(":") == 3 else address
            peer.name = f"subscriber {len(self.awaited)} of --wait-for ({place})"
            self._complete_at = now + SETTLE_SECONDS
            self.on_awaited()

    def _follow_connections(self) -> None:
        while self._monitor and self._monitor.poll(0):
            event = recv_monitor_message(self._monitor)
            descriptor = int(event["value"])
            if event["event"] == zmq.EVENT_ACCEPTED:
                self._peers[descriptor] = Peer(descriptor)
            elif peer := self._peers.pop(descriptor, None):
                peer.connected = False
                if peer in self.awaited and not self._closed:
                    self.awaited.remove(peer)


def topics_of(prefixes: Counter[bytes]) -> set[str]:
    matched = {topic for topic in DEFAULT_TOPICS if any(topic.encode().startswith(prefix) for prefix in prefixes)}
    return matched | ({"preview"} if b"preview" in prefixes else set())
