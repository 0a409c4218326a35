"""The gate: decides which frames of a stream are worth a worker's time, and where to look in them."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from ...capture.frame import Frame
from ...configs.pipeline import PipelineSettings
from ..result import Reason
from .cascade import shipped_cascade
from .search import DARKEST, Search, search_near
from .verdict import SURE, Detection, Verdict

DOUBT = 0.35  # beside a sure detection, one with less than this share of its score is not worth a look
MEMORY = 45  # frames for which a lost eye's place is kept: a slow blink at 120 frames a second
SAME_EYE = 1.5  # iris radii between an eye's places in two frames
MOST_EYES = 2
MOST_TRACKS = 8


@dataclass(slots=True)
class _Track:
    last: Detection
    missed: int = 0  # frames since it was last detected
    unsure: float = math.inf  # frames since it was last detected surely


class Gate:
    """One for each stream. Its verdicts depend only on the frames that it has been given."""

    def __init__(self, settings: PipelineSettings) -> None:
        self._scan_interval = settings.scan_interval
        self._forget()

    def check(self, frame: Frame) -> Verdict:
        if frame.reset:
            self._forget()
        if frame.fault is not None:
            return Verdict(reason=Reason.UNREADABLE)
        found = self._look(frame.grey())
        if found is None:
            return Verdict(reason=Reason.TOO_DARK)  # tracks are kept: some emitters light every other frame
        detections = self._follow(found)
        return Verdict(detections) if detections else Verdict(reason=Reason.NO_IRIS)

    def _forget(self) -> None:
        self._tracks: list[_Track] = []
        self._numbers = count()
        self._since_scan = 0
        self._last_scan: tuple[Search, list[Detection]] | None = None

    def _eyes(self) -> list[_Track]:
        """The tracks that were lately sure. The others only lend their numbers."""
        lately_sure = (track for track in self._tracks if track.unsure <= MEMORY)
        return sorted(lately_sure, key=lambda track: (track.unsure, -track.last.score))[:MOST_EYES]

    def _look(self, grey: np.ndarray) -> list[Detection] | None:
        """By the cheapest way that will do, until a scan is due. None if the frame is dark."""
        cascade, eyes, due = shipped_cascade(), self._eyes(), self._since_scan + 1 >= self._scan_interval
        if eyes and not due:
            nearby = [best for eye in eyes if (best := search_near(grey, cascade, eye.last)) and best.score >= SURE]
            if len(nearby) == len(eyes):
                self._since_scan += 1
                return sorted(nearby, key=lambda detection: -detection.score)
        search = Search(grey, cascade)
        if search.brightest < DARKEST:
            return None
        if self._last_scan and not due and search.shows_the_same_as(self._last_scan[0]):
            self._since_scan += 1
            return self._last_scan[1]
        found = search.everywhere()
        least = DOUBT * found[0].score if found and found[0].score >= SURE else -math.inf
        found = [detection for detection in found if detection.score >= least]
        self._since_scan, self._last_scan = 0, (search, found)
        return found

    def _follow(self, found: list[Detection]) -> tuple[Detection, ...]:
        """Number each detection after the track that it continues, and add the places of eyes just lost."""
        for track in self._tracks:
            track.missed += 1
            track.unsure += 1
        numbered = [self._number(detection) for detection in found]
        recent = (track for track in self._tracks if track.missed <= MEMORY)
        self._tracks = sorted(recent, key=lambda track: (track.unsure > MEMORY, track.missed))[:MOST_TRACKS]
        lost = [track.last._replace(score=0.0, remembered=True) for track in self._eyes() if track.missed]
        return (*numbered, *lost)

    def _number(self, detection: Detection) -> Detection:
        def distance(track: _Track) -> float:
            last = track.last
            return math.hypot(last.x - detection.x, last.y - detection.y) / max(last.radius, detection.radius)

        sure = detection.score >= SURE
        near = [track for track in self._tracks if distance(track) < SAME_EYE]
        track = min(near, key=lambda track: (track.unsure > MEMORY, distance(track)), default=None)
        if track is None:
            self._tracks.append(track := _Track(detection._replace(track=next(self._numbers)), missed=1))
        detection = detection._replace(track=track.last.track)
        # During a blink, lashes draw weak detections; they must not drag the remembered place away.
        if track.missed and (sure or track.unsure > MEMORY):
            track.last, track.missed, track.unsure = detection, 0, 0 if sure else track.unsure
        return detection
