"""Settings for the worker pool, the sockets and the recorder."""

from .section import Section


class StreamSettings(Section, frozen=True):
    pass
