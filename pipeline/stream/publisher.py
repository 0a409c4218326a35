"""The publisher that never waits: a subscriber that falls behind misses messages, and nobody else notices."""

import time
from collections import Counter
from dataclasses import replace
from typing import Any

import zmq

from .audience import Audience, topics_of
from .outcome import Outcome
from .outlet import Numbering, Outlet, send_parts
from .sockets import Sockets
from .subscriber import SOCKET_BUFFER_BYTES
from .wire import Draft, frame_draft

QUEUE_MESSAGES = 64  # for each subscriber; this bounds what one that never reads can cost
LINGER_MS = 250  # for the last messages to leave
PREVIEW_SECONDS = 1 / 30


class Publisher(Outlet):
    """With `wait_for`, it is not ready until that many subscribers match `end`."""

    def __init__(
        self, sockets: Sockets, endpoint: str, run: str | None = None, wait_for: int = 0, **options: Any
    ) -> None:
        options |= {"sndhwm": QUEUE_MESSAGES, "sndbuf": SOCKET_BUFFER_BYTES, "linger": LINGER_MS}
        # Subscribers send nothing but subscriptions, so little need be accepted from them.
        self._socket = sockets.bind(zmq.XPUB, endpoint, xpub_verboser=True, maxmsgsize=4096, **options)
        self._audience = Audience(self._socket, wait_for)
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self.sockets = self._audience.sockets
        self.ready = wait_for == 0
        self._numbering = Numbering(run)
        self._wanted: set[str] = set()
        self._next_preview = 0.0
        self._unseen: Outcome | None = None

    def send(self, outcome: Outcome) -> None:
        if "frame" in self._wanted and outcome.finding.masks is not None:
            self.publish(frame_draft(outcome.frame, outcome.mask().tobytes()), captured=outcome.captured)
        else:
            self._numbering.counts["frame"] += 1
        self.publish(outcome.result_draft(), captured=outcome.captured)
        for draft in outcome.template_drafts():
            self.publish(draft, captured=outcome.captured)
        if "preview" in self._wanted and outcome.finding.masks is not None:
            now = time.monotonic()
            if now >= self._next_preview:
                # Due times rather than gaps, or jitter would halve a source that runs at just this rate.
                self._next_preview = max(self._next_preview + PREVIEW_SECONDS, now + PREVIEW_SECONDS / 2)
                self._preview(outcome)
            else:  # in case it is the last
                self._unseen = replace(outcome, frame=replace(outcome.frame, pixels=outcome.frame.pixels.copy()))

    def publish(self, draft: Draft, **extra: Any) -> None:
        if draft.topic in self._wanted:
            self._deliver(draft.topic, self._numbering.pack(draft, **extra))
        else:
            self._numbering.counts[draft.topic] += 1

    def status(self, fields: dict[str, Any]) -> None:
        self.publish(Draft("status", fields))

    def end(self, outcome: str, error: str | None) -> None:
        if self._unseen:
            self._preview(self._unseen)
        self._deliver("end", self._numbering.pack_end(outcome, error))

    def service(self, readable: set[object], now: float) -> None:
        if not readable.isdisjoint(self.sockets):
            self._audience.update(now)
            self._note_subscriptions(self._audience.prefixes)
        self.ready = self.ready or self._audience.is_complete(now)

    def _note_subscriptions(self, prefixes: Counter[bytes]) -> None:
        self._wanted = topics_of(prefixes)
        self.wants_masks = not self._wanted.isdisjoint({"frame", "preview"})

    def _preview(self, outcome: Outcome) -> None:
        self._unseen = None
        draft = frame_draft(outcome.frame, outcome.mask().tobytes())
        self.publish(draft._replace(topic="preview"), result=outcome.result, captured=outcome.captured)

    def _deliver(self, topic: str, parts: list[bytes]) -> None:
        send_parts(self._socket, parts)
