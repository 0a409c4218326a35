"""Settings for the worker pool, the sockets and the recorder."""

from typing import Annotated, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from .section import Section

Seconds = Annotated[float, Meta(gt=0, le=86_400)]
RecordMode = Literal["all", "accepted", "results"]


class StreamSettings(Section, frozen=True):
    workers: Annotated[int, Meta(ge=1, le=64)] | None = None  # None: one for each core, up to four
    # Frames of a live source that may wait for a worker before the oldest is dropped.
    live_backlog: Annotated[int, Meta(ge=1, le=64)] = 6
    # How long a recorder, a waited-for subscriber or a file's reader may make no progress.
    stall_timeout: Seconds = 30
    # How long a worker may hold a frame without using the processor.
    worker_timeout: Seconds = 5
    # How long a camera or network stream may give the very same picture.
    frozen_timeout: Seconds = 1

    record_mode: RecordMode = "all"
    record_max_mb: Annotated[float, Meta(gt=0)] | None = None
    # The recorder stops rather than leave less. None: 200, or a twentieth of a disk under 4 GB.
    min_free_mb: Annotated[float, Meta(ge=0)] | None = None

    # CURVE. Each is a path that `irisgate keys` wrote.
    key: str | None = None  # this side's secret key
    allow: str | None = None  # to bind: a folder with the public keys of the clients
    server_key: str | None = None  # to connect: the server's public key

    def for_listening(self, endpoint: str) -> Self:
        """For a process that also connects. A key that is there only to connect leaves an owner-only socket plain."""
        if self.server_key and not self.allow and endpoint.startswith("ipc://"):
            return replace(self, key=None)
        return self
