"""Settings for how a source is read."""

from .section import Section


class SourceSettings(Section, frozen=True):
    pass
