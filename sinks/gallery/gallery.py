"""Enrolled eyes in one SQLite file, and the search among them."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

from ...capture.frame import Side
from ...configs.identity import IdentitySettings
from ...configs.settings import load_settings
from ...errors import InputError
from ...pipeline.templates.compare import compare
from ...pipeline.templates.template import Template
from . import tables
from .admission import Refused, check_entries, check_one_eye_each, displaced_eyes
from .database import Database
from .decision import Comparison, Decision, Outcome, comparable, decide
from .entries import EyeEntry, Listing, checked_id
from .index import Index
from .outbox import Outbox
from .threshold import least_evidence, threshold

Templates = Template | Sequence[Template]
TOO_FEW_BITS = Decision(Outcome.NO_USABLE_EYE, detail="too few usable bits")


class Gallery:
    """Each change is one transaction. Threads may share a Gallery, and processes its file.

    With `draft`, a missing gallery stays in memory until `keep`, so that a command that fails leaves no file.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        false_accept_rate: float = IdentitySettings().false_accept_rate,
        *,
        create: bool = True,
        draft: bool = False,
    ) -> None:
        settings = load_settings(identity={"false_accept_rate": false_accept_rate})
        self.false_accept_rate = settings.identity.false_accept_rate
        self.database = Database(Path(path), create, draft)
        self.outbox = Outbox(self.database)
        self._index: Index | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()
        self._index = None

    def keep(self) -> None:
        """Give a draft its file."""
        self.database.keep()

    def enroll(self, person: str, templates: Templates, side: Side | None = None, *, replace: bool = False) -> None:
        """Store one eye, from one or more templates of it. Raises `Refused` if it clashes with what is enrolled."""
        templates = (templates,) if isinstance(templates, Template) else tuple(templates)
        self.enroll_eyes(person, [EyeEntry(templates, side)], replace=replace)

    def enroll_eyes(self, person: str, entries: Sequence[EyeEntry], *, replace: bool = False) -> None:
        """Store one eye or both, or nothing."""
        person = checked_id(person)
        self.load()  # a first load is long, and other processes need not wait for it
        try:
            with self.database.transaction(write=True):
                self._admit(person, entries, replace, self._current_index())
        except Refused as refusal:
            with self.database.transaction(write=True):
                tables.log(self.database, "refuse", person, detail=str(refusal))
            raise

    def enroll_many(
        self, eyes: Iterable[tuple[str, EyeEntry]], *, replace: bool = False, distinct: bool = False
    ) -> int:
        """Store all or nothing, and return how many were new. `distinct` eyes are not compared with each other."""
        added = 0
        try:
            with self.database.transaction(write=True):
                index = self._current_index()
                for person, entry in eyes:
                    person = checked_id(person)
                    if all(eye.key != entry.key for eye in tables.eyes_of(self.database, person)):
                        self._admit(person, [entry], replace, index if distinct else self._current_index())
                        added += 1
        except BaseException:
            self._index = None  # it has taken in rows that were rolled back
            raise
        return added

    def remove(self, person: str) -> int:
        """Erase a person, and return how many eyes they had."""
        person = checked_id(person)
        with self.database.transaction(write=True):
            if eyes := tables.eyes_of(self.database, person):
                self.outbox.queue("remove", person)
            for eye in eyes:
                tables.erase_eye(self.database, eye, "remove")
        return len(eyes)

    def identify(self, templates: Templates, probes: int = 0, *, exhaustive: bool = False) -> Decision:
        """Search everyone. `probes` is how many templates the whole attempt may try, if more than these."""
        usable = comparable(templates)
        with self.database.transaction():
            self._check_versions(usable)
            if not usable:
                return TOO_FEW_BITS
            if (index := self._current_index()) is None:
                return Decision(Outcome.NO_MATCH, detail="the gallery is empty")
            return decide(self._search(index, usable, max(probes, len(usable)), exhaustive))

    def verify(self, person: str, templates: Templates, probes: int = 0) -> Decision:
        """Compare with one person's eyes alone."""
        person, usable = checked_id(person), comparable(templates)
        with self.database.transaction():
            self._check_versions(usable)
            held = {eye.key: eye for eye in tables.eyes_of(self.database, person)}
            enrolled = [(template, held[entry.key]) for entry in self.eyes(person) for template in entry.templates]
        if not usable:
            return TOO_FEW_BITS
        if not enrolled:
            return Decision(Outcome.NO_MATCH, detail=f"{person} is not enrolled")
        rate = self.false_accept_rate / (len(enrolled) * max(probes, len(usable)))
        pairs = product(usable, enrolled)
        return decide(Comparison(compare(probe, one), threshold(probe, one, rate), eye) for probe, (one, eye) in pairs)

    def eyes(self, person: str) -> list[EyeEntry]:
        with self.database.transaction():
            return [entry for _, entry in tables.read_entries(self.database, checked_id(person))]

    def listing(self) -> list[Listing]:
        with self.database.transaction():
            return tables.read_listings(self.database)

    def people(self, containing: str = "", most: int = -1) -> dict[str, list[Side | None]]:
        """IDs with the sides of their eyes, the latest enrolled first."""
        with self.database.transaction():
            return tables.read_people(self.database, containing, most)

    def head_count(self) -> int:
        with self.database.transaction():
            return self.database.value("SELECT count(*) FROM people")

    def audit(self) -> list[dict[str, Any]]:
        with self.database.transaction():
            return tables.read_log(self.database)

    def version(self) -> str | None:
        """Of its templates. A gallery holds one version, since no duplicate could be seen across two."""
        with self.database.transaction():
            return tables.template_version(self.database)

    def load(self) -> int:
        """Bring the templates in memory up to date now, as a search would, and return their number."""
        with self.database.transaction():
            index = self._current_index()
            return index.count if index else 0

    def _current_index(self) -> Index | None:
        if (version := self.version()) is None:
            self._index = None
            return None
        if self._index is None or self._index.version != version:
            self._index = Index(version)
        self._index.catch_up(self.database)
        return self._index

    def _check_versions(self, templates: Sequence[Template]) -> None:
        held = self.version()
        for template in templates:
            held = held or template.version
            if template.version != held:
                raise InputError(f"a gallery of {held} templates cannot take or match {template.version} ones")

    def _admit(self, person: str, entries: Sequence[EyeEntry], replace: bool, index: Index | None) -> None:
        check_entries(entries)
        if len({entry.key for entry in entries}) < len(entries) or tables.holds_key(self.database, entries):
            raise Refused("duplicate", "this very enrollment is in the gallery already, under another ID")
        self._check_versions([template for entry in entries for template in entry.templates])
        check_one_eye_each(entries)
        matches = [self._matching_eyes(entry, index) if index else [] for entry in entries]
        displaced = displaced_eyes(person, entries, matches, tables.eyes_of(self.database, person), replace)
        if entries[0].side is None and displaced and displaced[0] in matches[0]:
            entries = [dataclasses.replace(entries[0], side=displaced[0].side)]
        self.outbox.queue("replace" if displaced else "enroll", person, entries)
        for eye in displaced:
            tables.erase_eye(self.database, eye, "replace")
        for entry in entries:
            tables.insert_eye(self.database, person, entry)

    def _matching_eyes(self, entry: EyeEntry, index: Index) -> list[tables.HeldEye]:
        comparisons = self._search(index, entry.templates, len(entry.templates))
        return sorted({comparison.eye for comparison in comparisons if comparison.matches})

    def _search(
        self, index: Index, templates: Sequence[Template], probes: int, exhaustive: bool = False
    ) -> list[Comparison]:
        # By the union bound, the comparisons of one attempt share its false-accept rate.
        rate = self.false_accept_rate / (index.count * probes)
        return [
            Comparison(found.score, threshold(probe, found.template, rate), eye)
            for probe in templates
            for found in index.search(probe, least_evidence(index.version, rate), exhaustive)
            if (eye := tables.eye_numbered(self.database, found.eye))
        ]
