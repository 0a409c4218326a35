"""The private line between a run and one of its child processes: lists in msgpack, over a socket pair."""

import socket
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

import msgpack

READ_BYTES = 1 << 18


class Channel:
    def __init__(self, end: socket.socket) -> None:
        self._end = end
        self._buffer = memoryview(bytearray(READ_BYTES))
        self._packer = msgpack.Packer(default=lambda number: number.item())  # numpy's scalars
        self._unpacker = msgpack.Unpacker(max_buffer_size=0)

    def send(self, *message: Any) -> None:
        with suppress(ConnectionError):  # the other side's death shows in `receive`
            self._end.sendall(self._packer.pack(message))

    def receive(self) -> list[list[Any]]:
        """The whole messages after one read, so that a sender frozen in mid-message holds nobody up.

        Waits if there is nothing to read. Raises EOFError once the other side has gone.
        """
        try:
            size = self._end.recv_into(self._buffer)
        except ConnectionError:
            size = 0
        if size == 0:
            raise EOFError
        self._unpacker.feed(self._buffer[:size])
        return list(self._unpacker)

    def has_input(self) -> bool:
        return bool(wait([self._end], 0))

    def fileno(self) -> int:
        return self._end.fileno()

    def close(self) -> None:
        self._end.close()
