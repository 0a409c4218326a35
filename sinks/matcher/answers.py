"""One request in, one reply out. A reply has `ok`; if that is false, also `error` and `message`."""

import msgspec

from ...errors import InputError, IrisgateError
from ..gallery import tables
from ..gallery.admission import Refused
from ..gallery.entries import checked_id
from ..gallery.gallery import Gallery
from .requests import AnyRequest, Cancel, Enroll, Identify, Remove, Reply, Status, Verify, unpack_request

MAX_MESSAGE_CHARACTERS = 500  # an error may quote the request


def failure(error: str, message: str) -> Reply:
    return {"ok": False, "error": error, "message": message[:MAX_MESSAGE_CHARACTERS]}


def answer(gallery: Gallery, parts: list[bytes]) -> Reply:
    try:
        request = unpack_request(parts)
    except InputError as error:
        return failure("malformed", str(error))
    try:
        reply = _act(gallery, request)
    except InputError as error:
        reply = failure("invalid", str(error))
    except IrisgateError as error:  # such as a full disk: nothing was changed, and the sender may try again
        reply = failure("unavailable", str(error))
    return reply | {"key": request.key}


def _act(gallery: Gallery, request: AnyRequest) -> Reply:
    if isinstance(request, Status):
        return {"ok": True, "templates": gallery.load(), "version": gallery.version()}
    if isinstance(request, Identify | Verify):
        probes = [record.template() for record in request.templates]
        if isinstance(request, Verify):
            return {"ok": True, **gallery.verify(request.id, probes, probes=request.probes).to_map()}
        return {"ok": True, **gallery.identify(probes, probes=request.probes, exhaustive=request.exhaustive).to_map()}
    reply = _change_once(gallery, request)
    gallery.load()  # what was removed leaves memory before the reply does
    return reply


def _change_once(gallery: Gallery, request: Enroll | Remove | Cancel) -> Reply:
    """The change and its reply are stored in one transaction, so a crash keeps both or neither."""
    database = gallery.database
    subject = None if isinstance(request, Cancel) else f"{type(request).__name__} {request.id}"
    with database.transaction(write=True):
        if earlier := database.run("SELECT subject, reply FROM answers WHERE key = ?", request.key).fetchone():
            if subject and earlier[0] not in (None, subject):
                raise InputError(f"the key {request.key} was used for another change")
            return msgspec.msgpack.decode(earlier[1])
        try:
            reply = {"ok": True} | ({} if isinstance(request, Cancel) else _change(gallery, request))
        except Refused as refusal:
            reply = failure(refusal.reason, str(refusal))
        if request.key:
            database.run("INSERT INTO answers VALUES (?, ?, ?)", request.key, subject, msgspec.msgpack.encode(reply))
    return reply


def _change(gallery: Gallery, request: Enroll | Remove) -> Reply:
    person = checked_id(request.id)
    held = tables.lineage(gallery.database, person)
    arriving = [eye.key for eye in request.eyes] if isinstance(request, Enroll) else []
    # Two kiosks may give one ID to two people. Neither may then add to, replace or remove the other's.
    theirs = request.lineage is None or not held or not set(held).isdisjoint(request.lineage + arriving)
    if isinstance(request, Remove):
        return {"removed": gallery.remove(person) if theirs else 0}
    if not theirs:
        raise Refused("id_taken", f"the ID {person} was given to someone elsewhere")
    # An eye may be here already, when this gallery began as a copy of the sender's.
    present = {eye.key for eye in tables.eyes_of(gallery.database, person)}
    if entries := [eye.entry() for eye in request.eyes if eye.key not in present]:
        gallery.enroll_eyes(person, entries, replace=request.replace)
    return {"enrolled": len(request.eyes)}
