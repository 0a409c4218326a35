"""Files of lines that other programs follow while they grow."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from ...errors import IrisgateError, ReaderGone
from .outputs import open_output

STANDARD_OUTPUT = (Path("-"), Path("/dev/stdout"))


class LineFile:
    """`-` is standard output. A failure to write names the file."""

    def __init__(self, path: Path, overwrite: bool = False) -> None:
        self._path = path
        self._name = "standard output" if path in STANDARD_OUTPUT else str(path)
        self._file = sys.stdout.buffer if path in STANDARD_OUTPUT else open_output(path, overwrite)
        self._waiting: list[bytes] = []

    def add(self, line: bytes) -> None:
        self._waiting.append(line)

    def add_json(self, fields: dict[str, Any]) -> None:
        self._waiting.append(msgspec.json.encode(fields) + b"\n")

    def flush(self) -> None:
        """Whole lines in one write, so that a reader never meets half of one."""
        if self._waiting:
            lines, self._waiting = b"".join(self._waiting), []
            with self._naming_faults():
                self._file.write(lines)
                self._file.flush()

    def close(self) -> None:
        self.flush()
        if self._path not in STANDARD_OUTPUT:
            # Closing tries again what a broken pipe refused, and that has been raised already.
            with self._naming_faults(), suppress(BrokenPipeError):
                self._file.close()

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError as error:
            raise ReaderGone(f"nothing reads {self._name} any more") from error
        except OSError as error:
            raise IrisgateError(f"cannot write {self._name}: {error.strerror}") from error
