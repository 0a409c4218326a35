"""Reading and writing people, eyes and the audit log. Every function runs inside the caller's transaction."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ...capture.frame import Side
from ...pipeline.templates.template import Template
from .database import Database
from .entries import EyeEntry, Listing, now


class HeldEye(NamedTuple):
    number: int
    key: str
    person: str
    side: Side | None


def template_version(database: Database) -> str | None:
    return database.value("SELECT version FROM templates LIMIT 1")


def eyes_of(database: Database, person: str) -> list[HeldEye]:
    return [
        HeldEye(*row) for row in database.run("SELECT number, key, person, side FROM eyes WHERE person = ?", person)
    ]


def eye_numbered(database: Database, number: int) -> HeldEye | None:
    row = database.run("SELECT number, key, person, side FROM eyes WHERE number = ?", number).fetchone()
    return row and HeldEye(*row)


def holds_key(database: Database, entries: Sequence[EyeEntry]) -> bool:
    return any(database.value("SELECT 1 FROM eyes WHERE key = ?", entry.key) for entry in entries)


def read_entries(database: Database, person: str | None = None) -> Iterator[tuple[str, EyeEntry]]:
    """The eyes of one person, or of everyone, with their templates."""
    rows = database.run(
        f"""SELECT person, side, orientation, key, enrolled, quality, version, code, mask
        FROM eyes JOIN templates ON eye = eyes.number JOIN bits ON template = templates.number
        {"" if person is None else "WHERE person = ?"} ORDER BY eyes.number, templates.number""",
        *([] if person is None else [person]),
    )
    for (owner, side, orientation, key, enrolled, quality), group in groupby(rows, lambda row: row[:6]):
        templates = tuple(Template.from_bytes(*row[6:]) for row in group)
        yield owner, EyeEntry(templates, side, json.loads(quality), json.loads(orientation), key, enrolled)


def read_listings(database: Database) -> list[Listing]:
    rows = database.run(
        """SELECT person, side, enrolled, version, count(*), quality, orientation, key
        FROM eyes JOIN templates ON eye = eyes.number GROUP BY eyes.number ORDER BY person, side"""
    )
    return [Listing(*row[:5], json.loads(row[5]), json.loads(row[6]), row[7]) for row in rows]  # pyright: ignore[reportCallIssue]


def read_people(database: Database, containing: str, most: int) -> dict[str, list[Side | None]]:
    latest = "SELECT person FROM eyes WHERE instr(lower(person), lower(?)) ORDER BY number DESC LIMIT ?"
    people = dict.fromkeys(person for (person,) in database.run(latest, containing, 2 * most))  # two eyes each
    return {
        person: [eye.side for eye in eyes_of(database, person)] for person in list(people)[: None if most < 0 else most]
    }


def insert_eye(database: Database, person: str, entry: EyeEntry) -> None:
    database.run("INSERT OR IGNORE INTO people VALUES (?)", person)
    number = database.run(
        "INSERT INTO eyes VALUES (NULL, ?, ?, ?, ?, ?)",
        *(entry.key, person, entry.side, entry.enrolled, json.dumps(entry.orientation)),
    ).lastrowid
    quality = json.dumps(entry.quality)
    for template in entry.templates:
        row = database.run("INSERT INTO templates VALUES (NULL, ?, ?, ?)", number, template.version, quality).lastrowid
        database.run("INSERT INTO bits VALUES (?, ?, ?)", row, template.code.tobytes(), template.mask.tobytes())
    log(database, "enroll", person, entry.side, number, entry.key)


def erase_eye(database: Database, eye: HeldEye, action: str) -> None:
    """`action` is what the audit log calls it: remove or replace."""
    database.run(
        """UPDATE bits SET code = zeroblob(length(code)), mask = zeroblob(length(mask))
        WHERE template IN (SELECT number FROM templates WHERE eye = ?)""",
        eye.number,
    )
    database.run("DELETE FROM eyes WHERE number = ?", eye.number)
    database.run("DELETE FROM people WHERE id = ? AND NOT EXISTS (SELECT 1 FROM eyes WHERE person = id)", eye.person)
    log(database, action, eye.person, eye.side, eye.number, eye.key)


def lineage(database: Database, person: str) -> list[str]:
    """The keys of all eyes enrolled under this ID since it was last removed. They tell two holders of an ID apart."""
    keys: list[str] = []
    for action, key in database.run("SELECT action, key FROM audit WHERE person = ? ORDER BY number", person):
        if action == "enroll":
            keys.append(key)
        elif action == "remove":
            keys.clear()
    return keys


def log(
    database: Database,
    action: str,
    person: str | None = None,
    side: Side | None = None,
    eye: int | None = None,
    key: str | None = None,
    detail: str | None = None,
) -> None:
    database.run("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", now(), action, person, side, eye, key, detail)


def read_log(database: Database) -> list[dict[str, Any]]:
    rows = database.run("SELECT time, action, person, side, detail FROM audit ORDER BY number")
    return [dict(zip(("time", "action", "id", "side", "detail"), row, strict=True)) for row in rows]
