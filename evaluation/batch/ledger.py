"""The output folder of a batch, with its record of what is finished."""

import filecmp
import json
import os
import shutil
import sqlite3
from pathlib import Path
from typing import Any

from ...capture.formats.outputs import OWNER_FILE, OWNER_FOLDER, make_output_folder
from ...errors import InputError, IrisgateError
from .archive import Entry
from .recipe import differences
from .task import Draft, Tally

FORMAT = 1
STATE = ".batch"
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS recipe (json TEXT);
    CREATE TABLE IF NOT EXISTS finished (name BLOB PRIMARY KEY, stamp TEXT, bytes INT, tally TEXT);
    PRAGMA user_version = {FORMAT};
"""


class Ledger:
    """Holds the folder alone until it is closed or killed. A result appears whole or not at all."""

    def __init__(self, out: Path, recipe: dict[str, Any], overwrite: bool) -> None:
        self._out, self._overwrite = out, overwrite
        self.drafts = out.resolve() / STATE / "drafts"
        if not (out / STATE).is_dir():
            if not (overwrite and out.is_dir()):
                make_output_folder(out)
            (out / STATE).mkdir(OWNER_FOLDER, exist_ok=True)
        self._database = self._locked(out / STATE / "ledger.sqlite")
        try:
            self._adopt(recipe)
        except BaseException:
            self._database.close()
            raise
        shutil.rmtree(self.drafts, ignore_errors=True)
        self.drafts.mkdir(OWNER_FOLDER, exist_ok=True)

    def finished(self, entry: Entry) -> Tally | None:
        query = "SELECT bytes, tally FROM finished WHERE name = ? AND stamp = ?"
        row = self._database.execute(query, (os.fsencode(entry.name), entry.stamp)).fetchone()
        path = self._result_path(entry.name)
        return Tally(*json.loads(row[1])) if row and path.is_file() and path.stat().st_size == row[0] else None

    def finish(self, draft: Draft, retry: bool = False) -> None:
        """Put a draft in its place. With `retry`, the next run does its file again."""
        path = self._result_path(draft.entry.name)
        path.parent.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
        if path.exists() and not self._overwrite and not filecmp.cmp(path, draft.path, shallow=False):
            path.rename(f"{path}.{path.stat().st_mtime_ns}.old")  # its input changed, and may be gone for good
        draft.path.replace(path)
        row = os.fsencode(draft.entry.name), "" if retry else draft.entry.stamp, path.stat().st_size
        with self._database:
            self._database.execute("REPLACE INTO finished VALUES (?, ?, ?, ?)", (*row, json.dumps(draft.tally)))

    def close(self) -> None:
        shutil.rmtree(self.drafts, ignore_errors=True)
        self._database.close()

    def _result_path(self, name: Path) -> Path:
        return self._out / f"{name}.jsonl"

    def _locked(self, path: Path) -> sqlite3.Connection:
        path.touch(OWNER_FILE)
        try:
            database = sqlite3.connect(path, timeout=0)
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
            )
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise InputError(f"{self._out} was written by a later release of irisgate")
            database.executescript(SCHEMA)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise IrisgateError(f"another batch is writing to {self._out}") from error
            raise InputError(f"{path}: {error}") from error
        return database

    def _adopt(self, recipe: dict[str, Any]) -> None:
        stored = self._database.execute("SELECT json FROM recipe").fetchone()
        changed = stored and differences(json.loads(stored[0]), recipe)
        if changed and (names := self._database.execute("SELECT name FROM finished").fetchall()):
            if not self._overwrite:
                raise InputError(
                    f"{self._out} was made with other settings or models: {changed}; "
                    "choose another folder, or give --overwrite to redo it all"
                )
            for (name,) in names:  # so that old and new results never lie side by side
                self._result_path(Path(os.fsdecode(name))).unlink(missing_ok=True)
        with self._database:
            self._database.execute("DELETE FROM recipe")
            self._database.execute("INSERT INTO recipe VALUES (?)", (json.dumps(recipe),))
            if changed:
                self._database.execute("DELETE FROM finished")
