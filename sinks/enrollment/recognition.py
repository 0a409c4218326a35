"""One attempt to identify or verify someone. It searches with a bounded number of templates, and says how many."""

from collections.abc import Callable
from dataclasses import replace

from ...capture.frame import Frame
from ...configs.settings import Settings
from ...pipeline.result import Result
from ...pipeline.templates.template import Template
from ..gallery.decision import Decision, Outcome
from .groups import Group, sort_in
from .samples import samples_of
from .shortfall import Shortfall

# Takes the probes, and the number that the whole attempt may try.
Search = Callable[[list[Template], int], Decision]

GLANCE_SECONDS = 0.35  # frames gathered before each search; ten stills fit in one
PATIENT_SECONDS = 1.5  # the wait for a good frame, before a search is spent on a poor one
PROBES_PER_GLANCE = 2


class Recognition:
    """Give it frames until `see` returns a decision. If the frames run out first, call `finish`."""

    def __init__(self, settings: Settings, search: Search) -> None:
        self._settings, self._search = settings, search
        self._shortfall = Shortfall(settings.identity.probe_quality)
        self._groups: list[Group] = []
        self._spent, self._elapsed, self._gathered = 0, 0.0, 0.0
        self._time: float | None = None
        self._nearest: Decision | None = None

    @property
    def progress(self) -> float:
        return self._spent / self._settings.identity.probes

    def see(self, frame: Frame, result: Result) -> Decision | None:
        step = 0.0 if self._time is None else max(frame.time - self._time, 0.0)
        self._time, self._elapsed = frame.time, self._elapsed + step
        self._gathered += step if self._groups else 0.0
        self._shortfall.note_frame(result)
        for sample in samples_of(frame, result, self._settings):
            self._shortfall.note_eye(sample.values, sample.unreadable)
            if not sample.unreadable:
                self._groups = sort_in(self._groups, sample)
        if self._elapsed >= self._settings.identity.timeout:
            return self.finish()
        ample = any(group.best[0].ample for group in self._groups)
        if self._gathered >= (GLANCE_SECONDS if ample else PATIENT_SECONDS):
            return self._glance(last=False)
        return None

    def finish(self) -> Decision:
        decision = self._glance(last=True) if self._groups else self._nearest
        return decision or Decision(Outcome.NO_USABLE_EYE, detail=self._shortfall.describe())

    def _glance(self, last: bool) -> Decision | None:
        budget = self._settings.identity.probes
        # The best of every eye in view, so that two people in one attempt come out as ambiguous.
        samples = [group.best[0] for group in self._groups]
        samples += self._groups[0].best[1 : 1 + max(PROBES_PER_GLANCE - len(samples), 0)]
        probes = [sample.template for sample in samples[: budget - self._spent]]
        self._groups, self._gathered, self._spent = [], 0.0, self._spent + len(probes)
        # An attempt that ends with its first search has tried no more than that.
        decision = self._search(probes, len(probes) if last and self._nearest is None else budget)
        if decision.outcome is not Outcome.NO_MATCH or decision.score is None:
            return decision
        earlier = self._nearest.score if self._nearest else None
        self._nearest = replace(decision, score=min(decision.score, earlier or decision.score))
        return self._nearest if last or self._spent == budget else None
