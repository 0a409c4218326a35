"""The matcher's loop: requests from a socket, and templates from any number of streams."""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import zmq

from ...configs.settings import Settings
from ...errors import InputError, IrisgateError
from ...pipeline.stream import wire
from ...pipeline.stream.sockets import Sockets
from ...pipeline.stream.subscriber import Subscriber
from ..gallery.coarse import warm_up
from ..gallery.gallery import Gallery
from .answers import answer, failure
from .requests import Reply
from .visits import Visits

MAX_REQUEST_BYTES = 1 << 20
QUEUED_REQUESTS = 16  # for each client; the rest wait on its own side
TICK_SECONDS = 1.0  # the longest that a template removed by another process stays in memory

log = logging.getLogger(__name__)


def default_endpoint(gallery_file: Path) -> str:
    """An owner-only socket. No TCP port is opened unasked, since every user of the machine could reach it."""
    if not zmq.has("ipc"):
        raise InputError(
            "this system has no owner-only sockets; give --listen tcp://127.0.0.1:PORT with --key and --allow"
        )
    path = Path(f"{gallery_file.absolute()}.sock")
    return f"ipc://{path if len(bytes(path)) < zmq.IPC_PATH_MAX_LEN else os.path.relpath(path)}"


class Matcher:
    """`report` gets each decision about an eye in a stream."""

    def __init__(
        self,
        gallery: Gallery,
        settings: Settings,
        endpoint: str,
        streams: Sequence[str],
        report: Callable[[dict[str, Any]], None],
    ) -> None:
        self._gallery, self._settings, self._report = gallery, settings, report
        self._second, self._requests = 0, Counter[bytes]()
        self._poller = zmq.Poller()
        with ExitStack() as stack:
            sockets = stack.enter_context(Sockets(settings.stream.for_listening(endpoint)))
            self._socket = sockets.bind(zmq.ROUTER, endpoint, rcvhwm=QUEUED_REQUESTS)
            self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
            warm_up()
            self.templates = gallery.load()  # before subscribing: a publisher that waits for us starts at once
            self._streams = {
                stack.enter_context(Subscriber(stream, ("template", "end"), settings=settings.stream)): Visits(
                    gallery, settings
                )
                for stream in streams
            }
            self.close = stack.pop_all().close
        for socket in (self._socket, *(subscriber.socket for subscriber in self._streams)):
            self._poller.register(socket, zmq.POLLIN)

    def serve(self, until_end: bool = False) -> None:
        """For ever, or until every stream has ended."""
        while not (until_end and all(subscriber.end for subscriber in self._streams)):
            ready = dict(self._poller.poll(round(TICK_SECONDS * 1000)))
            self._tick()
            if self._socket in ready:
                self._answer_request()
            for subscriber, visits in self._streams.items():
                if subscriber.socket in ready:
                    self._read_stream(subscriber, visits)

    def _tick(self) -> None:
        if (second := int(time.monotonic() / TICK_SECONDS)) != self._second:
            self._second, self._requests = second, Counter()
            with suppress(IrisgateError):  # the next request will meet the same fault, and report it
                self._gallery.load()

    def _answer_request(self) -> None:
        client, *parts = self._socket.recv_multipart(copy=False)
        envelope = [client.bytes]
        if not len(parts[0]):  # a REQ socket's delimiter
            envelope.append(parts.pop(0).bytes)
        self._socket.send_multipart([*envelope, *wire.pack("reply", self._reply(client.bytes, parts))])

    def _reply(self, client: bytes, parts: list[zmq.Frame]) -> Reply:
        self._requests[client] += 1
        if self._requests[client] > (rate := self._settings.identity.request_rate):
            return failure("too_fast", f"more than {rate} requests in a second; send this one again")
        if (size := sum(map(len, parts))) > MAX_REQUEST_BYTES:
            return failure("too_large", f"the request has {size} bytes; the limit is {MAX_REQUEST_BYTES}")
        try:
            return answer(self._gallery, [part.bytes for part in parts])
        except Exception as error:  # a fault of ours in one request must not stop every kiosk
            log.error("a request failed with %s", type(error).__name__)  # its text might quote a template
            return failure("unavailable", f"the matcher failed with {type(error).__name__}")

    def _read_stream(self, subscriber: Subscriber, visits: Visits) -> None:
        try:
            if message := subscriber.receive():
                for decision in visits.finish() if message.topic == "end" else visits.see(message):
                    self._report({"stream": subscriber.endpoint, **decision})
        except IrisgateError as error:
            if visits.fault != str(error):  # once, not for every frame
                visits.fault = str(error)
                log.warning("%s: %s", subscriber.endpoint, error)
