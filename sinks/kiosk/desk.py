"""What the kiosk is doing. The operator's commands and the camera's frames both move it on."""

import threading
import time
from dataclasses import dataclass, replace
from typing import Literal

from ...capture.frame import Frame, Side
from ...configs.settings import Settings
from ...errors import InputError, IrisgateError
from ...pipeline.result import Result
from ..enrollment.attempts import orientation_of
from ..enrollment.enrollment import Capture, Enrollment
from ..enrollment.recognition import Recognition
from ..gallery.admission import Refused, check_one_eye_each
from ..gallery.decision import Decision
from ..gallery.entries import checked_id
from .registry import Registry

Phase = Literal["idle", "capturing", "confirm", "enrolled", "failed", "identifying", "decided"]
Eyes = Literal["both", "left", "right"]
SIDES: dict[Eyes, tuple[Side, ...]] = {"both": ("left", "right"), "left": ("left",), "right": ("right",)}
HOLD_SECONDS = 120  # a first eye is not kept for longer: by then someone else may be standing there


@dataclass(frozen=True, slots=True)
class State:
    phase: Phase = "idle"
    since: float = 0.0  # on the monotonic clock
    person: str | None = None
    sides: tuple[Side, ...] = ()
    replacing: bool = False
    captures: tuple[Capture, ...] = ()  # held in memory until every eye is there
    reason: str | None = None
    message: str | None = None
    decision: Decision | None = None

    @property
    def side(self) -> Side | None:
        """The eye whose turn it is."""
        return next(iter(self.sides[len(self.captures) :]), None)


class Desk:
    """Any thread may call it. `state` is replaced whole, so it can be read without the lock."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self.state = State()
        self._registry, self._settings = registry, settings
        self._attempt: Enrollment | Recognition | None = None
        self._lock = threading.Lock()

    @property
    def progress(self) -> float:
        return attempt.progress if (attempt := self._attempt) else 0.0

    def start(self, person: str, eyes: Eyes, replacing: bool) -> None:
        person = checked_id(person)
        with self._lock:
            self._require_free()
            held = {entry.side for entry in self._registry.gallery.eyes(person)}
            if held & {None, *SIDES[eyes]} and not replacing:
                raise InputError(f"{person} is already enrolled; tick Replace to enroll them again")
            self.state = State(person=person, sides=SIDES[eyes], replacing=replacing)
            self._capture()

    def confirm(self) -> None:
        """The operator vouches that the same person now shows their other eye."""
        with self._lock:
            self._require(self.state.phase == "confirm")
            self._capture()

    def retry(self) -> None:
        """The eye that failed, or the one that was just captured."""
        with self._lock:
            self._require(self.state.phase in ("failed", "confirm") and self.state.person is not None)
            if self.state.phase == "confirm":
                self.state = replace(self.state, captures=())
            self._capture()

    def save(self) -> None:
        """Store the first eye alone."""
        with self._lock:
            self._require(self.state.phase in ("failed", "confirm") and bool(self.state.captures))
            self._store(self.state.captures)

    def identify(self) -> None:
        with self._lock:
            self._require_free()
            self.state = State()
            self._enter("identifying", Recognition(self._settings, self._registry.identify))

    def cancel(self) -> None:
        with self._lock:
            self.state, self._attempt = State(), None

    def remove(self, person: str) -> None:
        person = checked_id(person)
        with self._lock:
            if not self._registry.remove(person):
                raise InputError(f"{person} is not enrolled here")
            if self.state.phase in ("enrolled", "decided") or self.state.person == person:
                self.state, self._attempt = State(), None

    def see(self, frame: Frame | None, result: Result | None, problem: str | None = None) -> None:
        """With no frame, only time has passed."""
        with self._lock:
            waited = time.monotonic() - self.state.since
            try:
                if self._attempt and frame and result:
                    self._conclude(self._attempt.see(frame, result))
                elif self._attempt and problem:  # whoever is there when the camera is back may be someone else
                    raise Refused("no_picture", f"the camera gives no picture: {problem}")
                elif self.state.captures and waited > HOLD_SECONDS:
                    self.state = State()
            except IrisgateError as error:
                self._fail(error)

    def _conclude(self, ending: list[Capture] | Decision | None) -> None:
        if isinstance(ending, Decision):
            self._enter("decided", decision=ending)
        elif ending:
            state = self.state
            if ending[0].entry.side is None:
                ending = [ending[0]._replace(entry=replace(ending[0].entry, side=state.side))]
            captures = (*state.captures, *ending)
            check_one_eye_each([capture.entry for capture in captures])
            for capture in ending:
                self._registry.refuse_known(state.person or "", capture)
            if len(captures) == len(state.sides):
                self._store(captures)
            else:
                self._enter("confirm", captures=captures)

    def _capture(self) -> None:
        # With no side named, a camera that shows both eyes takes them at once.
        side = None if len(self.state.sides) == 2 and not self.state.captures else self.state.side
        self._enter("capturing", Enrollment(self._settings, side, orientation_of(self._settings)))

    def _store(self, captures: tuple[Capture, ...]) -> None:
        try:
            warning = self._registry.store(self.state.person or "", captures, self.state.replacing)
        except IrisgateError as error:
            self._fail(error)
        else:
            self._enter("enrolled", message=warning, captures=(), sides=tuple(one.entry.side for one in captures))

    def _fail(self, error: IrisgateError) -> None:
        self._enter("failed", reason=error.reason if isinstance(error, Refused) else "fault", message=str(error))

    def _enter(self, phase: Phase, attempt: Enrollment | Recognition | None = None, **changes: object) -> None:
        fresh = {"phase": phase, "since": time.monotonic(), "reason": None, "message": None}
        self.state, self._attempt = replace(self.state, **fresh | changes), attempt

    def _require_free(self) -> None:
        if self._attempt or self.state.captures:
            raise InputError("finish or cancel the attempt in progress first")

    def _require(self, allowed: bool) -> None:
        if not allowed:
            raise InputError("that step is not possible now")
