"""Progress through a known amount of work, on standard error: a bar on a terminal, an occasional line in a log."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Step = TypeVar("Step")

LOG_SECONDS = 10
SLOW_START = "still working; the first run after an install also compiles kernels, which can take a minute"


def show_progress(steps: Iterable[Step], total: int, doing: str, if_slow: str = SLOW_START) -> Iterator[Step]:
    """Says `if_slow` when the first step is long in coming."""
    notice = threading.Timer(LOG_SECONDS, say, [if_slow])
    notice.start()
    try:
        for step in (_with_bar if sys.stderr.isatty() else _with_lines)(steps, total, doing):
            notice.cancel()
            yield step
    finally:
        notice.cancel()


def say(text: str) -> None:
    """File names may hold control characters, which a terminal would obey."""
    shown = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
    print(f"irisgate: {shown}", file=sys.stderr, flush=True)


def _with_bar(steps: Iterable[Step], total: int, doing: str) -> Iterator[Step]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeRemainingColumn

    columns = SpinnerColumn(), doing, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(steps, total)


def _with_lines(steps: Iterable[Step], total: int, doing: str) -> Iterator[Step]:
    said = time.monotonic()
    for done, step in enumerate(steps, 1):
        if time.monotonic() - said > LOG_SECONDS:
            said = time.monotonic()
            say(f"{doing.lower()}: {done:,} of {total:,}")
        yield step
