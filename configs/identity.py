"""Settings for enrollment and identification."""

from .section import Section


class IdentitySettings(Section, frozen=True):
    pass
