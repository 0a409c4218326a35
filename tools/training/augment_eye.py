"""Changes to the eye itself that the labelled sets lack: lowered lids, make-up, lashes, glasses, other pupils."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator


@dataclass
class View:
    """A crop and its labels, all float32 from 0 to 1."""

    grey: np.ndarray
    pupil: np.ndarray
    iris: np.ndarray
    opening: np.ndarray
    occluded: np.ndarray
    opening_known: np.ndarray
    occluded_known: np.ndarray
    centre: np.ndarray  # of the iris
    radius: float

    def layers(self) -> list[np.ndarray]:
        return [self.grey, self.pupil, self.iris, self.opening, self.occluded, self.opening_known, self.occluded_known]

    def hide(self, cover: np.ndarray) -> None:
        cover = np.clip(cover, 0, 1)
        self.occluded, self.occluded_known = np.maximum(self.occluded, cover), np.maximum(self.occluded_known, cover)


def dilate(view: View, dilation: float) -> None:
    """Give the pupil this share of the iris's radius, as far as the lids leave room."""
    area = cv2.moments(view.pupil)
    rows, columns = np.indices(view.grey.shape, np.float32)
    x, y = area["m10"] / (area["m00"] + 1e-6), area["m01"] / (area["m00"] + 1e-6)
    distance = cv2.magnitude(columns - x, rows - y) + 1e-3
    room = distance[view.iris * view.opening < 0.5].min(initial=view.radius)
    before = np.sqrt(area["m00"] / np.pi)
    after = min(dilation * view.radius, 0.85 * room)
    if 1 < before < 0.85 * room:
        pull = (np.interp(distance, [0, after, room, 1e3], [0, before, room, 1e3]) / distance).astype(np.float32)
        origin = (x + (columns - x) * pull, y + (rows - y) * pull)
        view.grey, view.pupil, view.occluded, view.occluded_known = (
            cv2.remap(layer, *origin, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            for layer in (view.grey, view.pupil, view.occluded, view.occluded_known)
        )


def retint(view: View, rng: Generator) -> None:
    """Other cameras show other pupils (flat black, or washed out) and other irises."""
    annulus = view.iris * view.opening * (1 - view.pupil)
    level = float((view.grey * annulus).sum() / (annulus.sum() + 1))
    if rng.random() < 0.5:
        black = level * (rng.uniform(0.02, 0.45) if rng.random() < 0.85 else rng.uniform(0.45, 0.75))
        view.grey += cv2.erode(view.pupil, None) * view.opening * (black - view.grey) * min(rng.uniform(0.5, 2), 1)
    if rng.random() < 0.4:
        view.grey *= 1 + cv2.blur(view.iris * view.opening, (3, 3)) * rng.uniform(-0.5, 0.25)


def lid_line(view: View, rng: Generator) -> np.ndarray | None:
    """For each column, the row of a parabola that rests on top of the opening."""
    seen = view.opening * view.iris > 0.5
    columns = np.flatnonzero(seen.any(0))
    if len(columns) < view.radius:
        return None
    across = (np.arange(len(seen), dtype=np.float32) - view.centre[0]) / view.radius
    shape = view.radius * (rng.uniform(0.05, 0.28) * across**2 + rng.normal(0, 0.08) * across)
    return (shape + (seen.argmax(0) - shape)[columns].min()).astype(np.float32)


def lower_lid(view: View, line: np.ndarray, drop: float) -> np.ndarray:
    """Stretch the skin above `line` down by `drop` pixels, and return the lid's new line."""
    size = len(view.grey)
    rows, columns = np.indices((size, size), np.float32)
    line = line + np.float32(drop)
    pulled = drop * np.clip(1 - (line - rows) / (3 * view.radius + drop), 0, 1)
    skin, known = (
        cv2.remap(layer, columns, (rows - pulled).astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        for layer in (view.grey, view.opening_known)
    )
    covered = np.clip((line - rows) / 1.5 + 0.5, 0, 1)
    view.grey += covered * (skin - view.grey)
    view.opening *= 1 - covered
    view.opening_known += covered * (known - view.opening_known)
    view.hide(covered)
    return line


def darken_lid(view: View, line: np.ndarray, rng: Generator) -> None:
    """Eye liner above the line, and the lid's shadow below it."""
    below = (np.arange(len(view.grey), dtype=np.float32)[:, None] - line) / view.radius
    fade = np.exp(-np.square(below / np.where(below > 0, rng.uniform(0.03, 0.35), rng.uniform(0.04, 0.35))))
    shade = (rng.uniform(0.2, 0.9) * fade).astype(np.float32)
    view.grey *= 1 - shade
    view.hide(shade * 6 - 1.6)


def draw_lashes(view: View, line: np.ndarray, rng: Generator) -> None:
    size, count = len(view.grey), int(rng.uniform(3, 10) ** 2)
    root = np.clip(view.centre[0] + rng.uniform(-1.7, 1.7, count) * view.radius, 0, size - 1)
    hanging = 1 if rng.random() < 0.75 else -1
    length = view.radius * rng.uniform(0.2, 0.9) * rng.uniform(0.4, 1.1, (count, 1))
    lean = (
        (root - view.centre[0]) / view.radius * rng.uniform(0, 0.5) + rng.normal(0, 0.35) + rng.normal(0, 0.18, count)
    )
    along = np.linspace(0, 1, 4)
    x = root[:, None] + length * lean[:, None] * along * (1 + along / 2)
    y = line[root.astype(int), None] - view.radius * rng.uniform(0, 0.15, (count, 1)) + hanging * length * along
    strokes = ((np.dstack([x, y]) + 0.25) * 2).round().astype(np.int32)
    ink = np.zeros((2 * size, 2 * size), np.uint8)
    cv2.polylines(ink, list(strokes), False, 255, 1)
    cv2.polylines(ink, list(strokes[: rng.integers(1, count), :3]), False, 255, int(rng.integers(1, 3)))
    cover = cv2.resize(ink, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    cover = cv2.GaussianBlur(cover, (5, 5), rng.uniform(0.3, 1.0))
    view.grey *= 1 - cover * rng.uniform(0.55, 0.95)
    view.hide(
        np.maximum(cover, 1.6 * cv2.blur(cover, (7, 5))) * 5 - 0.7
    )  # the gaps in a dense fringe are no use either


def draw_glints(view: View, rng: Generator) -> None:
    """Points, a ring of emitters, or the wide glare of glasses."""
    ink = np.zeros(view.grey.shape, np.uint8)
    spot = view.centre + rng.normal(0, 0.3, 2) * view.radius
    kind = rng.random()
    if kind < 0.55:
        places, size = spot + rng.normal(0, 0.2, (rng.integers(1, 5), 2)) * view.radius, rng.uniform(0.02, 0.11)
    elif kind < 0.8:
        angles = np.linspace(0, 2 * np.pi, rng.integers(4, 13), endpoint=False) + rng.random()
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.12, 0.6) * view.radius
        places, size = (spot + view.centre) / 2 + ring, rng.uniform(0.02, 0.06)
    else:
        glare = view.centre + rng.normal(0, 0.9, 2) * view.radius
        places, size = glare + rng.normal(0, 0.15, (rng.integers(1, 6), 2)) * view.radius, rng.uniform(0.1, 0.3)
    for x, y in places:
        cv2.circle(ink, (int(x * 8), int(y * 8)), int(size * view.radius * 8), 255, -1, cv2.LINE_AA, 3)
    light = cv2.GaussianBlur(ink.astype(np.float32) / 255, (0, 0), rng.uniform(0.4, 1.2))
    view.grey += light * rng.uniform(0.5, 1.5) + cv2.blur(light, (11, 11)) * rng.uniform(0, 0.3)
    view.hide(light * 4)


def draw_frame(view: View, rng: Generator) -> None:
    """The rim of a pair of glasses, or a strand of hair."""
    ink = np.zeros(view.grey.shape, np.uint8)
    reach, angle = view.radius * rng.uniform(2.5, 6), rng.uniform(0, 2 * np.pi)
    x, y = view.centre + (reach - view.radius * rng.uniform(0.6, 1.6)) * np.array([np.cos(angle), np.sin(angle)])
    cv2.circle(ink, (int(x), int(y)), int(reach), 255, max(int(view.radius * rng.uniform(0, 0.5) ** 2), 1), cv2.LINE_AA)
    cover = cv2.blur(ink.astype(np.float32) / 255, (3, 3))
    view.grey += cover * (rng.random() ** 3 - view.grey)
    view.hide(cover * 2)
