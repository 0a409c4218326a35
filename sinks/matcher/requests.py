"""What a matcher can be asked. A request is a message of the wire, whose topic names its kind."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ...errors import InputError
from ...pipeline.stream import wire
from ..gallery.records import EyeRecord, TemplateRecord, Word

Reply = dict[str, Any]
MAX_PROBES = 32


class Request(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    # Comes back in the reply. A change with a key is made once, and a repeat gets the first reply again.
    key: Word | None = None


class Status(Request):
    pass


class Search(Request, kw_only=True):
    templates: Annotated[list[TemplateRecord], Meta(min_length=1, max_length=MAX_PROBES)]
    probes: Annotated[int, Meta(ge=0, le=10_000)] = 0  # templates that the whole attempt may try, if more than these


class Identify(Search):
    exhaustive: bool = False


class Verify(Search, kw_only=True):
    id: str


class Change(Request, kw_only=True):
    id: str
    # The keys of the sender's eyes for this ID. If it is given, the ID's holder here must have had one of them.
    lineage: list[Word] | None = None


class Enroll(Change, kw_only=True):
    eyes: Annotated[list[EyeRecord], Meta(min_length=1, max_length=2)]
    replace: bool = False


class Remove(Change):
    pass


class Cancel(Request):
    """Spends its key, so that a late copy of an enrollment with that key cannot bring a removed person back."""


AnyRequest = Status | Identify | Verify | Enroll | Remove | Cancel
KINDS: dict[str, type[AnyRequest]] = {
    kind.__name__.lower(): kind for kind in (Status, Identify, Verify, Enroll, Remove, Cancel)
}


def pack_request(request: Request) -> list[bytes]:
    return wire.pack(type(request).__name__.lower(), msgspec.to_builtins(request, builtin_types=[bytes]))


def unpack_request(parts: list[bytes]) -> AnyRequest:
    message = wire.unpack(parts)
    if message.topic not in KINDS:
        raise InputError(f"unknown request {message.topic!r:.40}; the requests are {', '.join(KINDS)}")
    try:
        return msgspec.convert(message.content(), KINDS[message.topic], builtin_types=[bytes])
    except msgspec.ValidationError as error:
        raise InputError(f"bad {message.topic} request: {error}") from error
