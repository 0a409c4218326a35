"""One attempt to capture an eye, or both, for enrollment. It stores nothing itself."""

from typing import Any, NamedTuple

from ...capture.frame import Frame, Side
from ...configs.settings import Settings
from ...pipeline.result import Result
from ..gallery.admission import Refused
from ..gallery.entries import EyeEntry
from .fusion import agreeing, fuse
from .groups import Group, sort_in
from .samples import Sample, samples_of
from .shortfall import Shortfall

SIDES: tuple[Side, ...] = ("left", "right")
LOST_SECONDS = 3.0  # far longer than a blink, and long enough for someone else to step up
PAIRS_TO_BELIEVE = 3  # frames with two eyes; fewer may be a false detection beside the one real eye
CREDIBLE_SHARE = 0.2  # of the main eye's frames: so many poor frames of another eye are no accident
PATIENCE = 3  # times the usual watch, for someone whose lids hide much of the iris


class Capture(NamedTuple):
    entry: EyeEntry
    best: Sample  # its frame is what an ISO record holds
    frames: int  # fused into the template


class Enrollment:
    """Give it frames until `see` returns captures or raises `Refused`. If the frames run out first, call `finish`."""

    def __init__(self, settings: Settings, side: Side | None, orientation: dict[str, Any]) -> None:
        self._settings, self._rules, self._orientation = settings, settings.identity, orientation
        self._side: Side | None = side
        self._groups: list[Group] = []
        self._shortfall = Shortfall(settings.quality)
        self._frames = self._pairs = self._singles = 0
        self._stills, self._was_empty = True, False
        self._elapsed = self._watched = self._unseen = 0.0
        self._time: float | None = None

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        goods = [group.good if group else [] for group in self._wanted().values()] or [[]]
        ample = all(any(sample.ample for sample in good) for good in goods)
        watch = self._rules.watch * (1 if ample else PATIENCE)
        return min(min(map(len, goods)) / self._rules.min_frames, self._watched / watch, 1.0)

    def see(self, frame: Frame, result: Result) -> list[Capture] | None:
        self._keep_time(frame, result)
        self._shortfall.note_frame(result)
        self._pairs, self._singles = self._pairs + (len(result.eyes) == 2), self._singles + (len(result.eyes) == 1)
        for sample in samples_of(frame, result, self._settings):
            if self._side is None or sample.side in (None, self._side):
                self._shortfall.note_eye(sample.values, sample.flaws)
            if sample.traceable:
                self._groups = sort_in(self._groups, sample)

        if self._unseen > LOST_SECONDS and not self._stills:
            self._check_for_strangers()
            raise Refused("eye_lost", f"the eye left the picture for over {LOST_SECONDS:g} s{self._cause()}")
        if self.progress == 1 and (captures := self._captures(self._rules.min_frames)):
            return captures
        if self._elapsed >= self._rules.timeout:
            return self.finish(f"timed out after {self._rules.timeout:g} s")
        return None

    def finish(self, ending: str = "the source ended") -> list[Capture]:
        if len(self._stated_sides()) == 1 and self._side and self._side not in self._stated_sides():
            raise Refused("wrong_side", f"the source says that this is not the {self._side} eye")
        # One or two stills, such as an ISO record, are all that there will ever be of that eye.
        each = self._frames // max(len(self._stated_sides()), 1)
        needed = min(self._rules.min_frames, max(each, 1)) if self._stills else self._rules.min_frames
        if captures := self._captures(needed):
            return captures
        cause = self._cause() or ": too few frames showed an eye, or they did not match each other"
        which = "each eye" if len(self._wanted()) == 2 else f"the {self._side} eye" if self._side else "one eye"
        raise Refused("no_usable_eye", f"{ending} without {needed} good frame{'s' * (needed > 1)} of {which}{cause}")

    def _keep_time(self, frame: Frame, result: Result) -> None:
        step = 0.0 if self._time is None else max(frame.time - self._time, 0.0)
        self._time, self._frames, self._stills = frame.time, self._frames + 1, self._stills and frame.reset
        self._elapsed += step
        if self._pairs or self._singles:  # locked on
            self._watched += step
            # A gap between frames counts too: a camera that was away saw nobody leave.
            self._unseen = self._unseen * self._was_empty + step
        self._was_empty = not result.eyes

    def _cause(self) -> str:
        return f": {cause}" if (cause := self._shortfall.describe()) else ""

    def _main_groups(self) -> dict[Side | None, Group | None]:
        """The group of each eye that the camera shows."""
        stated = self._stated_sides()
        if self._pairs >= PAIRS_TO_BELIEVE or self._pairs > self._singles or len(stated) == 2:
            return {side: self._group_of(side) for side in SIDES}
        main = self._groups[0] if self._groups else None
        return {stated[0]: main} if stated else {self._side: main}

    def _stated_sides(self) -> list[Side]:
        """Those that ISO records give."""
        return [] if self._pairs else [side for side in SIDES if self._group_of(side)]

    def _group_of(self, side: Side) -> Group | None:
        return max(
            (g for g in self._groups if g.sides[side]), key=lambda g: g.sides[side] * (1 + len(g.good)), default=None
        )

    def _wanted(self) -> dict[Side | None, Group | None]:
        return {side: group for side, group in self._main_groups().items() if self._side in (None, side)}

    def _check_for_strangers(self) -> None:
        if not any(group.good for group in self._groups):
            return  # nothing could be stored in any case, and the metric that failed is the better explanation
        main = [group for group in self._main_groups().values() if group]
        if len(main) == 2 and main[0] is main[1]:
            raise Refused("same_eye", "the left and the right eye in the picture are one and the same")
        if main and any(self._is_stranger(group, main) for group in self._groups if group not in main):
            raise Refused("another_eye", "another eye appeared during the attempt, so it was abandoned")

    def _is_stranger(self, group: Group, main: list[Group]) -> bool:
        likeness = max(group.likeness(known) for known in main)
        return likeness <= 0.5 if self._is_credible(group) else bool(group.good) and likeness == 0

    def _is_credible(self, group: Group) -> bool:
        """A faulty outline matches nothing either, so a few doubtful frames prove less. They are never stored."""
        if len(group.good) > 1 or group.best[0].ample:
            return True
        lasting = group.size >= max(2, CREDIBLE_SHARE * self._groups[0].size)
        if group.began == min(other.began for other in self._groups):  # the eye that the attempt locked on
            return lasting or bool(group.good)
        return lasting and not group.best[0].unreadable

    def _captures(self, needed: int) -> list[Capture] | None:
        self._check_for_strangers()
        captures = []
        for side, group in self._wanted().items():
            if len(chosen := agreeing(group.good if group else [])) < needed:
                return None
            best = max(chosen, key=lambda sample: sample.merit)
            entry = EyeEntry((fuse([sample.template for sample in chosen]),), side, best.values, self._orientation)
            captures.append(Capture(entry, best, len(chosen)))
        return captures
