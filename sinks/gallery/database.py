"""The gallery's SQLite file: its tables, its format version and its transactions."""

import os
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...capture.formats.outputs import OWNER_FILE, OWNER_FOLDER
from ...errors import InputError, IrisgateError

APPLICATION_ID = int.from_bytes(b"IRGA")
FORMAT_VERSION = 1
BUSY_SECONDS = 60  # the longest wait for another process's transaction

TABLES = (
    "CREATE TABLE people (id TEXT PRIMARY KEY) WITHOUT ROWID",
    """CREATE TABLE eyes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, person TEXT NOT NULL REFERENCES people,
        side TEXT CHECK (side IN ('left', 'right')), enrolled TEXT NOT NULL, orientation TEXT NOT NULL,
        UNIQUE (person, side))""",
    """CREATE TABLE templates (
        number INTEGER PRIMARY KEY AUTOINCREMENT, eye INTEGER NOT NULL REFERENCES eyes ON DELETE CASCADE,
        version TEXT NOT NULL, quality TEXT NOT NULL)""",
    "CREATE INDEX templates_by_eye ON templates (eye)",
    # Rows here are appended, and zeroed in place, but never deleted. A deletion makes SQLite move the neighbouring
    # rows between pages, which leaves copies of them that even `secure_delete` does not reach.
    "CREATE TABLE bits (template INTEGER PRIMARY KEY, code BLOB NOT NULL, mask BLOB NOT NULL)",
    """CREATE TABLE audit (
        number INTEGER PRIMARY KEY, time TEXT NOT NULL, action TEXT NOT NULL, person TEXT, side TEXT,
        eye INTEGER, key TEXT, detail TEXT)""",
    "CREATE INDEX audit_by_person ON audit (person)",
    # The outbox names eyes by their keys and holds no template, so a removal leaves nothing in it to erase.
    """CREATE TABLE outbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, action TEXT NOT NULL, person TEXT NOT NULL,
        eyes TEXT NOT NULL, lineage TEXT NOT NULL)""",
    "CREATE TABLE conflicts (person TEXT PRIMARY KEY, refusal TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE answers (key TEXT PRIMARY KEY, subject TEXT, reply BLOB NOT NULL) WITHOUT ROWID",
)


class Database:
    """One connection, which threads may share."""

    def __init__(self, path: Path, create: bool, draft: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._draft = draft and not path.exists()
        if self._draft:
            _refuse_unwritable(path)
            self._connection = _connect(":memory:")
            self.run("PRAGMA foreign_keys = ON")
            self._make_tables()
        else:
            self._open(create)

    def keep(self) -> None:
        """Move a draft into its file. Making the file late is safe; deleting one that others may have opened is not."""
        with self._lock:
            if not self._draft:
                return
            with closing(self._connection) as draft:
                self._open(create=True)
                self._draft = False
                if draft.total_changes:
                    self._copy(draft)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._connection.execute(statement, values)

    def value(self, statement: str, *values: Any) -> Any:
        row = self.run(statement, *values).fetchone()
        return row and row[0]

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """All or nothing. Inside another transaction it is part of that one."""
        with self._lock, self._faults():
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()

    def _open(self, create: bool) -> None:
        _claim(self.path, create)
        with self._faults():
            self._connection = _connect(self.path.absolute())
            try:
                self._prepare(create)
            except BaseException:
                self._connection.close()
                raise

    def _copy(self, draft: sqlite3.Connection) -> None:
        with self.transaction(write=True):
            if self.value("SELECT count(*) FROM audit"):  # the draft's eyes were never compared with these
                raise IrisgateError(f"another program made {self.path} meanwhile; nothing was stored, so try again")
            listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence' ORDER BY rowid"
            for (table,) in draft.execute(listed).fetchall():
                rows = draft.execute(f"SELECT * FROM {table}")
                blanks = ", ".join("?" * len(rows.description))
                self._connection.executemany(f"INSERT INTO {table} VALUES ({blanks})", rows)

    def _make_tables(self) -> None:
        with self.transaction(write=True):
            if not self.value("PRAGMA schema_version"):  # another process may have been quicker
                for table in TABLES:
                    self.run(table)
                self.run(f"PRAGMA application_id = {APPLICATION_ID}")
                self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _prepare(self, create: bool) -> None:
        # The rollback journal is deleted at each commit; a write-ahead log would keep removed templates.
        for pragma in ("page_size = 16384", "secure_delete = ON", "synchronous = EXTRA", "foreign_keys = ON"):
            self.run(f"PRAGMA {pragma}")
        if create and not self.value("PRAGMA schema_version"):
            self.path.chmod(OWNER_FILE)
            self._make_tables()
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError(f"{self.path} is not an irisgate gallery")
        if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
            raise InputError(f"{self.path} is a gallery of format {version}; upgrade irisgate to open it")
        mode = stat.S_IMODE(self.path.stat().st_mode)
        if mode & 0o077:  # as after a copy
            with suppress(OSError):  # a read-only medium
                self.path.chmod(mode & 0o700)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise InputError(f"{self.path} is not an irisgate gallery, or is damaged: {error}") from error
            raise IrisgateError(f"{self.path}: {error}") from error


def _connect(place: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(place, BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _refuse_unwritable(path: Path) -> None:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot create the gallery {path}: {folder} is not a folder that it can be written in")


def _claim(path: Path, create: bool) -> None:
    """Make a missing file before SQLite does, so that it is never readable by others."""
    if path.exists():  # asked first, since another process may be creating it at this moment
        if path.is_file():
            return
        raise InputError(f"{path} is not a file; a gallery is one file")
    if not create:
        raise InputError(f"{path}: no such gallery; `irisgate enroll` makes one")
    try:
        path.parent.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, OWNER_FILE))
    except OSError as error:
        raise InputError(f"cannot create the gallery {path}: {error.strerror}") from error
