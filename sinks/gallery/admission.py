"""The rules that keep one eye from standing under two names, and a name from gaining a stranger's eye."""

from collections.abc import Sequence
from itertools import combinations, product

from ...errors import InputError, IrisgateError
from .decision import comparable
from .entries import MAX_TEMPLATES_PER_EYE, EyeEntry, eye_name
from .tables import HeldEye
from .threshold import same_eye


class Refused(IrisgateError):
    """The gallery will not take this enrollment, however often it is offered."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def check_entries(entries: Sequence[EyeEntry]) -> None:
    if (sides := [entry.side for entry in entries]) not in (
        [None],
        ["left"],
        ["right"],
        ["left", "right"],
        ["right", "left"],
    ):
        raise InputError(f"an enrollment is one eye, or a 'left' and a 'right' one, not {sides!r:.60}")
    for entry in entries:
        if not 1 <= len(entry.templates) <= MAX_TEMPLATES_PER_EYE:
            raise InputError(f"an eye has 1 to {MAX_TEMPLATES_PER_EYE} templates, not {len(entry.templates)}")
        if len(comparable(entry.templates)) < len(entry.templates):
            raise Refused("no_usable_eye", "a template has too few usable bits to be enrolled")


def check_one_eye_each(entries: Sequence[EyeEntry]) -> None:
    for first, *others in (entry.templates for entry in entries):
        if not all(same_eye(first, other) for other in others):
            raise Refused("another_eye", "the templates of one eye do not match each other")
    for one, other in combinations(entries, 2):
        if any(same_eye(*pair) for pair in product(one.templates, other.templates)):
            raise Refused("same_eye", "the second eye matches the first, so it is the same eye again")


def displaced_eyes(
    person: str, entries: Sequence[EyeEntry], matches: Sequence[list[HeldEye]], held: list[HeldEye], replace: bool
) -> list[HeldEye]:
    """The person's eyes that the new ones take the place of. `matches` has the enrolled eyes that each one matches."""
    displaced: dict[int, HeldEye] = {}
    for entry, matched in zip(entries, matches, strict=True):
        if other := next((eye for eye in matched if eye.person != person), None):
            raise Refused("duplicate", f"this eye is already enrolled as {other.person}")
        displaced |= {eye.number: eye for eye in _in_the_way(entry, matched, held)}

    for entry, matched in zip(entries, matches, strict=True):
        if twin := next((eye for eye in matched if eye.number not in displaced), None):
            raise Refused(
                "same_eye", f"this is the {eye_name(twin.side)} of {person}, not their {eye_name(entry.side)}"
            )
    if displaced and not replace:
        sides = " and ".join(eye_name(eye.side) for eye in displaced.values())
        raise Refused(
            "already_enrolled", f"{person} is already enrolled ({sides}); ask for replacement to enroll again"
        )
    if len(displaced) > len(entries):
        raise Refused("side_needed", f"{person} has two eyes enrolled; say which one to replace")
    return list(displaced.values())


def _in_the_way(entry: EyeEntry, matched: list[HeldEye], held: list[HeldEye]) -> list[HeldEye]:
    """An eye of unknown side may be on either."""
    return [eye for eye in held if eye.side in (None, entry.side)] if entry.side else matched or held
