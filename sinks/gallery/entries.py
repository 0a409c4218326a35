"""What a gallery holds, as callers see it."""

import unicodedata
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ...capture.frame import Side
from ...errors import InputError
from ...pipeline.templates.template import Template

MAX_ID_LENGTH = 200  # characters
MAX_TEMPLATES_PER_EYE = 16
# Left-to-right marks and the like: they come along when an ID is pasted, and would make two IDs look alike.
INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0xFEFF, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def new_key() -> str:
    return uuid.uuid4().hex


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True, slots=True, eq=False)
class EyeEntry:
    """One eye as it is enrolled."""

    templates: tuple[Template, ...]
    side: Side | None = None
    quality: dict[str, float] = field(default_factory=dict)  # of the best frame
    orientation: dict[str, Any] = field(default_factory=dict)  # the flips and rotation that made the frames upright
    key: str = field(default_factory=new_key)  # names this enrollment in every gallery that it reaches
    enrolled: str = field(default_factory=now)


class Listing(NamedTuple):
    """One enrolled eye, without its templates."""

    id: str
    side: Side | None
    enrolled: str
    version: str
    templates: int
    quality: dict[str, float]
    orientation: dict[str, Any]
    key: str


def checked_id(person: str) -> str:
    """The ID as it is stored, so that it is the same however a keyboard composed it."""
    if not isinstance(person, str):
        raise InputError(f"an ID is text, not {type(person).__name__}")
    person = unicodedata.normalize("NFC", person.translate(INVISIBLE)).strip()
    if not person:
        raise InputError("the ID is empty")
    if len(person) > MAX_ID_LENGTH:
        raise InputError(f"the ID has {len(person)} characters; the limit is {MAX_ID_LENGTH}")
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in person):
        raise InputError(f"the ID {person!a} holds a control character or is not valid text")
    return person


def eye_name(side: Side | None) -> str:
    return f"{side} eye" if side else "eye"
