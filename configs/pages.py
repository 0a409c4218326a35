"""Settings for the pages in the browser."""

from .section import Section


class PageSettings(Section, frozen=True):
    pass
