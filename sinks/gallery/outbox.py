"""Changes on their way to a matcher. Each is queued in the transaction that makes it, and stays until answered."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from . import tables
from .database import Database
from .entries import EyeEntry, new_key

Action = Literal["enroll", "replace", "remove"]


class Change(NamedTuple):
    key: str  # the matcher acts on a key once, however often it arrives
    action: Action
    person: str
    entries: list[EyeEntry]  # what is left of the enrollment: nothing, if it has been removed since
    lineage: list[str]


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def queue(self, action: Action, person: str, entries: Sequence[EyeEntry] = ()) -> None:
        """Call it before the change is made, in the same transaction."""
        eyes, lineage = [entry.key for entry in entries], tables.lineage(self._database, person)
        values = new_key(), action, person, json.dumps(eyes), json.dumps(lineage)
        self._database.run("INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, ?)", *values)

    def oldest(self) -> Change | None:
        with self._database.transaction():
            first = "SELECT key, action, person, eyes, lineage FROM outbox ORDER BY number LIMIT 1"
            if (row := self._database.run(first).fetchone()) is None:
                return None
            key, action, person, eyes, lineage = row
            entries = [entry for _, entry in tables.read_entries(self._database, person) if entry.key in eyes]
            return Change(key, action, person, entries, json.loads(lineage))

    def settle(self, change: Change, refusal: str | None = None) -> None:
        """The matcher has answered. A refusal is kept for the operator until the person is removed or replaced."""
        with self._database.transaction(write=True):
            self._database.run(
                "DELETE FROM outbox WHERE number = (SELECT min(number) FROM outbox) AND key = ?", change.key
            )
            if refusal is None and change.action != "enroll":
                self._database.run("DELETE FROM conflicts WHERE person = ?", change.person)
            elif refusal:
                self._database.run("INSERT OR REPLACE INTO conflicts VALUES (?, ?)", change.person, refusal)
                tables.log(self._database, "refused_by_matcher", change.person, detail=refusal)

    def waiting(self) -> int:
        with self._database.transaction():
            return self._database.value("SELECT count(*) FROM outbox")

    def conflicts(self) -> dict[str, str]:
        """The people here whom the matcher refused, and why."""
        with self._database.transaction():
            return dict(self._database.run("SELECT person, refusal FROM conflicts JOIN people ON id = person"))
