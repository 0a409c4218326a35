"""What a long-running command says on standard error: lines for people, or JSON for a log collector.

A log holds counts, names of sources and processes, and faults. It never holds pixels, geometry or templates.
"""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from ..errors import IrisgateError, ReaderGone
from .work_progress import say

log = logging.getLogger("irisgate")


class _Handler(logging.Handler):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def emit(self, record: logging.LogRecord) -> None:
        if not self._as_json:
            say(record.getMessage())
            return
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
        }
        print(json.dumps(entry | getattr(record, "fields", {})), file=sys.stderr, flush=True)


@contextmanager
def logging_to_stderr(as_json: bool) -> Iterator[None]:
    """In JSON, the fault that ends the command is an entry too."""
    log.handlers[:] = [_Handler(as_json)]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    except ReaderGone:
        raise
    except IrisgateError as error:
        with suppress(BrokenPipeError):  # the exit status must still say that the job failed
            log.error(str(error))
        sys.exit(error.exit_status)
