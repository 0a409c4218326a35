import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One table of a settings file: typed, immutable, and with unknown keys refused."""
