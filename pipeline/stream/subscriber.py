"""Reading a stream."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Self

import zmq

from ...configs.stream import StreamSettings
from ...errors import InputError, IrisgateError
from .sockets import DEFAULTS, Sockets
from .wire import DEFAULT_TOPICS, TOPICS, Message, unpack_stream

# Small, so that a slow reader sees recent messages, and a publisher that waits for it sees it move.
QUEUE_MESSAGES = 32
SOCKET_BUFFER_BYTES = 256 << 10
POLL_SECONDS = 0.25


class Subscriber:
    """Iterates over the messages of `topics` until the stream ends. It may start before or after the publisher.

    Iteration raises IrisgateError if a publisher that was heard is then silent for `timeout` seconds, or if none is
    heard within `connect_timeout`. None waits for ever.
    """

    def __init__(
        self,
        endpoint: str,
        topics: Iterable[str] = DEFAULT_TOPICS,
        *,
        timeout: float | None = 10,
        connect_timeout: float | None = None,
        settings: StreamSettings = DEFAULTS,
    ) -> None:
        self.endpoint = endpoint
        self.topics = {topics} if isinstance(topics, str) else set(topics)
        if unknown := self.topics - set(TOPICS):
            raise InputError(f"unknown topic {min(unknown)!r}; the topics are {', '.join(TOPICS)}")
        self.missed: Counter[str] = Counter()  # by topic, since this subscriber joined
        self.status: Message | None = None  # the latest of each, whether or not it is among the topics
        self.end: Message | None = None
        self._timeout, self._connect_timeout = timeout, connect_timeout
        self._run: str | None = None
        self._expected: dict[str, int] = {}
        self._heard: float | None = None
        self._sockets = Sockets(settings)
        try:
            self.socket = self._sockets.connect(zmq.SUB, endpoint, rcvhwm=QUEUE_MESSAGES, rcvbuf=SOCKET_BUFFER_BYTES)
        except IrisgateError:
            self.close()
            raise
        for topic in (*sorted(self.topics - {"status", "end"}), "status", "end"):
            self.socket.subscribe(topic)

    @property
    def silence(self) -> float | None:
        """Seconds since the last message was read; None before the first."""
        return None if self._heard is None else time.monotonic() - self._heard

    def receive(self, timeout: float = 0) -> Message | None:
        """The next message of the topics, or None after `timeout` seconds. It goes on into a publisher's next run."""
        deadline = time.monotonic() + timeout
        while self.socket.poll(round(max(deadline - time.monotonic(), 0) * 1000)):
            message = unpack_stream(self.socket.recv_multipart())
            self._account_for(message)
            if message.topic in self.topics:
                return message
            if message.topic == "end":
                break
        return None

    def __iter__(self) -> Iterator[Message]:
        began, self.end = time.monotonic(), None
        while self.end is None:
            if message := self.receive(POLL_SECONDS):
                yield message
            elif self.silence is None:
                if self._connect_timeout is not None and time.monotonic() - began > self._connect_timeout:
                    raise IrisgateError(f"nothing is published at {self.endpoint}, or the keys do not match")
            elif self._timeout is not None and self.silence > self._timeout:
                raise IrisgateError(f"the publisher at {self.endpoint} went silent without ending its stream")

    def raise_if_failed(self) -> None:
        """After the end: a stream that a fault cut short must not pass for a whole one."""
        if self.end and self.end.fields["outcome"] == "failed":
            raise IrisgateError(f"the run at {self.endpoint} failed: {self.end.fields['error']}")

    def close(self) -> None:
        self._sockets.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _account_for(self, message: Message) -> None:
        self._heard = time.monotonic()
        topic, fields = message.topic, message.fields
        if fields["run"] != self._run:
            self._run, self._expected, self.end = fields["run"], {}, None
        if topic == "status":
            self.status = message
        elif topic == "end":
            self.end = message
            for name, count in fields["counts"].items():
                self._count_gap(name, count)
        else:
            self._count_gap(topic, fields["seq"])
            self._expected[topic] = fields["seq"] + 1

    def _count_gap(self, topic: str, reached: int) -> None:
        if (gap := reached - self._expected.get(topic, reached)) > 0:
            self.missed[topic] += gap


def are_of_one_frame(first: Message, second: Message) -> bool:
    """A frame's `frame` comes just before its `result`, but a subscriber may have missed either."""
    return all(first.fields[key] == second.fields[key] for key in ("run", "frame"))
