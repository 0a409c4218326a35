"""Where a kiosk keeps people: its own gallery, its ISO records, and the matcher that it may report to."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from ...configs.settings import Settings
from ...errors import IrisgateError
from ...pipeline.templates.template import Template
from ..enrollment.enrollment import Capture
from ..enrollment.iso_records import write_record
from ..gallery.admission import Refused
from ..gallery.decision import Decision, Outcome
from ..gallery.gallery import Gallery
from ..gallery.records import TemplateRecord
from ..matcher.client import MatcherClient, Unanswered
from ..matcher.courier import Courier
from ..matcher.requests import Identify

PEOPLE_SHOWN = 50
MATCHER_PATIENCE = 2.0  # seconds; the person is waiting


class Registry:
    def __init__(self, gallery: Gallery, settings: Settings, matcher: str | None, records: Path | None) -> None:
        self.gallery, self._settings, self._matcher, self._records = gallery, settings, matcher, records
        self._courier = Courier(gallery.outbox, matcher, settings.stream) if matcher else None
        if self._courier:
            self._courier.start()

    def close(self) -> None:
        if self._courier:
            self._courier.stop()

    def identify(self, templates: list[Template], probes: int = 0) -> Decision:
        """The matcher knows every kiosk's people. Without it, or before it has caught up, this kiosk knows its own."""
        if self._matcher and self._courier and not self._courier.problem and not self.gallery.outbox.waiting():
            request = Identify(templates=[TemplateRecord.of(template) for template in templates], probes=probes)
            with suppress(Unanswered), closing(MatcherClient(self._matcher, self._settings.stream)) as client:
                if not (reply := client.ask(request, MATCHER_PATIENCE))["ok"]:
                    raise IrisgateError(f"the matcher says: {reply['message']}")
                return msgspec.convert(reply, Decision)
        return self.gallery.identify(templates, probes)

    def refuse_known(self, person: str, capture: Capture) -> None:
        """Tell the operator now, not after the second eye. The gallery checks again as it stores."""
        decision = self.identify(list(capture.entry.templates))
        if decision.outcome is Outcome.AMBIGUOUS or decision.id not in (None, person):
            raise Refused("duplicate", f"this eye is already enrolled as {decision.id or 'several people'}")

    def store(self, person: str, captures: Sequence[Capture], replace: bool) -> str | None:
        """Returns what went wrong after the eyes were safely stored, if anything did."""
        before = self._keys(person)
        self.gallery.enroll_eyes(person, [capture.entry for capture in captures], replace=replace)
        self._changed(before - self._keys(person))
        try:
            for capture in captures if self._records else ():
                write_record(self._record_path(capture.entry.key), capture, self._settings.identity.iso_form)
        except IrisgateError as error:
            return str(error)
        return None

    def remove(self, person: str) -> int:
        keys = self._keys(person)
        count = self.gallery.remove(person)
        self._changed(keys)
        return count

    def describe(self, containing: str) -> dict[str, Any]:
        conflicts = self.gallery.outbox.conflicts()
        people = self.gallery.people(containing, PEOPLE_SHOWN)
        link = self._courier and {"problem": self._courier.problem, "waiting": self.gallery.outbox.waiting()}
        return {
            "count": self.gallery.head_count(),
            "people": [{"id": person, "sides": sides} for person, sides in people.items()],
            "conflicts": [{"id": person, "refusal": refusal} for person, refusal in conflicts.items()],
            "matcher": link,
        }

    def _keys(self, person: str) -> set[str]:
        return {entry.key for entry in self.gallery.eyes(person)}

    def _changed(self, erased: set[str]) -> None:
        if self._courier:
            self._courier.wake()
        for key in erased if self._records else ():
            self._record_path(key).unlink(missing_ok=True)

    def _record_path(self, key: str) -> Path:
        """Named by the enrollment's key: an ID may be any text, and is not safe as a file's name."""
        return Path(self._records or "", f"{key}.iso")
