"""Asking a matcher."""

import zmq

from ...configs.stream import StreamSettings
from ...errors import IrisgateError
from ...pipeline.stream import wire
from ...pipeline.stream.sockets import DEFAULTS, Sockets
from .requests import Reply, Request, pack_request

PATIENCE_SECONDS = 5.0


class Unanswered(IrisgateError):
    """The matcher may or may not have acted."""


class MatcherClient:
    """For one thread."""

    def __init__(self, endpoint: str, settings: StreamSettings = DEFAULTS) -> None:
        self.endpoint = endpoint
        self._sockets = Sockets(settings)
        try:
            self._socket = self._connect()
        except IrisgateError:
            self.close()
            raise

    def ask(self, request: Request, patience: float = PATIENCE_SECONDS) -> Reply:
        self._socket.send_multipart(pack_request(request))
        if not self._socket.poll(round(patience * 1000)):
            # With the socket go its queue, which may hold a template, and any late reply.
            self._socket.close()
            self._socket = self._connect()
            raise Unanswered(f"the matcher at {self.endpoint} does not answer; it is not running, or the keys differ")
        return wire.unpack(self._socket.recv_multipart()).content()

    def close(self) -> None:
        self._sockets.close()

    def _connect(self) -> zmq.Socket:
        return self._sockets.connect(zmq.DEALER, self.endpoint, maxmsgsize=wire.MAX_MAP_BYTES)
