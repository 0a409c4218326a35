"""Identifying the eyes of one stream. An eye that stays in view is one attempt, however many frames show it."""

from dataclasses import dataclass
from typing import Any

import msgspec

from ...capture.frame import Side
from ...configs.settings import Settings
from ...errors import InputError
from ...pipeline.quality.metrics import failing
from ...pipeline.stream import wire
from ...pipeline.templates.template import Template
from ..gallery.decision import Decision, Outcome, comparable
from ..gallery.gallery import Gallery
from ..gallery.threshold import same_eye

Report = dict[str, Any]
GONE_SECONDS = 2.0  # an eye that comes back after this long begins a new attempt
PROBE_SECONDS = 0.25  # frames closer together than this are too alike to be worth a second search
MAX_VISITS = 16


class Header(msgspec.Struct):
    run: str
    source: str
    frame: int
    time: float
    quality: dict[str, float]
    track: int = 0
    side: Side | None = None


@dataclass(slots=True, eq=False)
class Visit:
    first: Template
    latest: Template
    header: Header  # of the latest
    probed: Header | None = None
    probes: int = 0
    nearest: Decision | None = None  # a miss that has not been reported yet

    def report(self, decision: Decision) -> Report:
        header, self.nearest = self.probed or self.header, None
        origin = {"source": header.source, "frame": header.frame, "time": header.time, "track": header.track}
        return origin | decision.to_map()


class Visits:
    def __init__(self, gallery: Gallery, settings: Settings) -> None:
        self._gallery, self._rules = gallery, settings.identity
        self._visits: list[Visit] = []  # the one seen last is last
        self.fault: str | None = None

    def see(self, message: wire.Message) -> list[Report]:
        header, template = wire.checked(message, Header), message.template()
        try:
            if failing(header.quality, self._rules.probe_quality) or not comparable(template):
                return []
        except KeyError as error:
            raise InputError(f"a template message lacks the quality metric {error}") from error
        gone = [visit for visit in self._visits if _is_over(visit, header, template)]
        reports = self._close(gone or self._visits[: -MAX_VISITS + 1])
        return reports + self._probe(self._visit_of(template, header))

    def finish(self) -> list[Report]:
        return self._close(self._visits)

    def _close(self, visits: list[Visit]) -> list[Report]:
        self._visits = [visit for visit in self._visits if visit not in visits]
        return [visit.report(visit.nearest) for visit in visits if visit.nearest]

    def _visit_of(self, template: Template, header: Header) -> Visit:
        known = (
            one for one in reversed(self._visits) if same_eye(template, one.latest) or same_eye(template, one.first)
        )
        visit = next(known, None) or Visit(template, template, header)
        visit.latest, visit.header = template, header
        self._visits = [*(other for other in self._visits if other is not visit), visit]
        return visit

    def _probe(self, visit: Visit) -> list[Report]:
        if visit.probed and (visit.nearest is None or visit.header.time - visit.probed.time < PROBE_SECONDS):
            return []
        decision = self._gallery.identify(visit.latest, probes=self._rules.probes)
        visit.probed, visit.probes = visit.header, visit.probes + 1
        if decision.outcome is Outcome.NO_MATCH:
            decision = visit.nearest = min(visit.nearest or decision, decision, key=lambda miss: miss.score or 1)
            if visit.probes < self._rules.probes:
                return []
        return [visit.report(decision)]


def _is_over(visit: Visit, header: Header, template: Template) -> bool:
    same_run = (visit.header.run, visit.latest.version) == (header.run, template.version)
    return not same_run or abs(header.time - visit.header.time) > GONE_SECONDS
