"""Carries a gallery's outbox to a matcher: in order, one change at a time, each until it is answered."""

import threading
from contextlib import closing

from ...configs.stream import StreamSettings
from ...errors import IrisgateError
from ..gallery.outbox import Change, Outbox
from ..gallery.records import EyeRecord
from .client import MatcherClient
from .requests import Cancel, Enroll, Remove, Request, Status

# Errors that say nothing about the change itself, so it stays in the outbox.
PASSING_ERRORS = ("unavailable", "too_fast", "malformed")
REST_SECONDS = 1.0


def deliver_oldest(outbox: Outbox, client: MatcherClient) -> bool:
    """Whether there was a change to deliver."""
    if (change := outbox.oldest()) is None:
        return False
    reply = client.ask(as_request(change))
    if reply.get("error") in PASSING_ERRORS or reply.get("key") != change.key:
        raise IrisgateError(f"the matcher at {client.endpoint} cannot take changes now: {reply.get('message')}")
    outbox.settle(change, None if reply["ok"] else reply["message"])
    return True


def as_request(change: Change) -> Request:
    if change.action == "remove":
        return Remove(key=change.key, id=change.person, lineage=change.lineage)
    if not change.entries:
        return Cancel(key=change.key)
    eyes = [EyeRecord.of(entry) for entry in change.entries]
    return Enroll(
        key=change.key, id=change.person, lineage=change.lineage, eyes=eyes, replace=change.action == "replace"
    )


class Courier(threading.Thread):
    """Delivers in the background. `problem` says why it cannot, while it cannot."""

    def __init__(self, outbox: Outbox, endpoint: str, settings: StreamSettings) -> None:
        super().__init__(daemon=True)
        self.problem: str | None = "connecting"
        self._outbox, self._client = outbox, MatcherClient(endpoint, settings)
        self._news, self._stopping = threading.Event(), False

    def wake(self) -> None:
        self._news.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()
        self.join(REST_SECONDS)

    def run(self) -> None:
        with closing(self._client):
            while not self._stopping:
                self._news.clear()
                try:
                    # Asking first keeps templates out of the socket's queue while nobody is there to take them.
                    self._client.ask(Status())
                    while not self._stopping and deliver_oldest(self._outbox, self._client):
                        self.problem = None
                    self.problem = None
                except IrisgateError as error:
                    self.problem = str(error)
                self._news.wait(REST_SECONDS)
