"""What each of the two screens is told. The person's is told no ID, score or cause."""

import time
from typing import Any, NamedTuple

from ...capture.frame import Frame
from ...configs.quality import QualityLimits
from ...pipeline.result import Result
from ..enrollment.enrollment import Capture
from ..enrollment.samples import Sample
from ..gallery.decision import Outcome
from ..web.pictures import describe_picture
from .coaching import Instruction
from .desk import Desk, State

ENDING_SECONDS = 6  # how long the person's screen shows how an attempt ended
PORTRAIT_RADII = 1.4  # half the side of a captured eye's picture, in iris radii


class Scene(NamedTuple):
    """What is before the camera now."""

    frame: Frame | None = None
    result: Result | None = None
    samples: tuple[Sample, ...] = ()
    instruction: Instruction = "look"
    problem: str | None = None


def person_screen(desk: Desk, scene: Scene) -> dict[str, Any]:
    state = desk.state
    instruction = _instruction(state, scene)
    return {
        "picture": scene.frame and describe_picture(scene.frame.grey()),
        "irises": [[one.eye.iris.x, one.eye.iris.y, one.eye.iris.radius] for one in scene.samples],
        "instruction": instruction,
        "progress": 1.0 if instruction in ("done", "next", "recognised") else desk.progress,
        "steps": [] if instruction == "welcome" else _steps(state),
    }


def operator_screen(desk: Desk, scene: Scene, limits: QualityLimits) -> dict[str, Any]:
    state, (frame, result) = desk.state, scene[:2]
    shown = [one for one in scene.samples if state.side is None or one.side in (None, state.side)]
    worst = min(shown, key=lambda one: one.rank, default=None)
    return {
        "picture": frame and result and describe_picture(frame.grey(), result.mask()),
        "eyes": [one.eye.to_map() for one in scene.samples],
        "rejection": result and result.reason,
        "problem": scene.problem,
        "metrics": [
            {
                "name": name,
                "limits": getattr(limits, name),
                "value": worst and worst.values[name],
                "passes": worst and name not in worst.flaws,
            }
            for name in limits.__struct_fields__
        ],
        "instruction": _instruction(state, scene),
        "phase": state.phase,
        "id": state.person,
        "side": state.side,
        "steps": _steps(state),
        "portraits": [_portrait(capture) for capture in state.captures],
        "progress": desk.progress,
        "reason": state.reason,
        "message": state.message,
        "decision": state.decision and state.decision.to_map(),
    }


def _instruction(state: State, scene: Scene) -> str:
    if scene.frame is None:
        return "wait"
    if state.phase in ("capturing", "identifying"):
        return scene.instruction
    if state.phase == "confirm":
        return "next"
    if state.phase == "idle" or time.monotonic() - state.since > ENDING_SECONDS:
        return "welcome"
    if state.decision:
        return {Outcome.MATCH: "recognised", Outcome.NO_MATCH: "unknown"}.get(state.decision.outcome, "again")
    return "done" if state.phase == "enrolled" else "again"


def _steps(state: State) -> list[dict[str, Any]]:
    done = state.sides if state.phase == "enrolled" else state.sides[: len(state.captures)]
    return [
        {"side": side, "done": side in done, "current": side not in done and side == state.side} for side in state.sides
    ]


def _portrait(capture: Capture) -> dict[str, Any]:
    iris = capture.best.eye.iris
    reach = PORTRAIT_RADII * iris.radius
    rows, columns = (slice(max(round(centre - reach), 0), round(centre + reach)) for centre in (iris.y, iris.x))
    picture = describe_picture(capture.best.frame.grey()[rows, columns])
    return {"picture": picture, "side": capture.entry.side, "quality": capture.best.merit}
