"""Worker processes for jobs that are unrelated to each other, such as still images or whole files.

A job is a module-level function, or a `functools.partial` of one. Items should be small, such as paths.
"""

import multiprocessing
import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, NamedTuple, TypeVar

import psutil

from ..errors import IrisgateError
from ..pipeline.stream.processes import describe, die_with_parent, usable_cores

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

ATTEMPTS = 2
QUEUED = 3  # items a worker holds, so that it never waits for this process to be scheduled
STILLS_PER_WORKER = 32  # fewer do not repay a worker's start
PATIENCE = 60.0  # seconds that a worker may hold an item without using the processor


class Crash(NamedTuple):
    """The outcome of an item that broke its worker every time."""

    cause: str


def map_stills(
    job: Callable[[Item], Outcome],
    items: Sequence[Item],
    workers: int | None = None,
    crashed: Callable[[Item, str], Outcome] | None = None,
) -> Iterator[Outcome]:
    """`job(item)` for each item, in order. `crashed(item, cause)` stands in for a crash, which is else an error."""
    workers = workers or min(usable_cores(), len(items) // STILLS_PER_WORKER + 1)
    early: dict[int, Outcome | Crash] = {}
    due = 0
    for index, outcome in as_finished(job, items, workers):
        early[index] = outcome
        while due in early:
            outcome = early.pop(due)
            if isinstance(outcome, Crash):
                if crashed is None:
                    raise IrisgateError(f"{items[due]}: {outcome.cause}")
                outcome = crashed(items[due], outcome.cause)
            yield outcome
            due += 1


def as_finished(
    job: Callable[[Item], Outcome],
    items: Sequence[Item],
    size: int,
    queued: int = QUEUED,
) -> Iterator[tuple[int, Outcome | Crash]]:
    """Each item's index and outcome. A worker that dies, or freezes, is replaced."""
    waiting = deque(range(len(items)))
    attempts: Counter[int] = Counter()
    workers = [_Worker(job) for _ in range(min(size, len(items)))]
    try:
        while waiting or any(worker.held for worker in workers):
            for depth in range(queued):
                for worker in workers:
                    if waiting and len(worker.held) == depth:
                        worker.give(waiting[0], items[waiting.popleft()])
            ready = wait([worker.pipe for worker in workers if worker.held], timeout=PATIENCE / 4)
            for place, worker in enumerate(workers):
                if worker.pipe in ready:
                    outcome = worker.receive()
                elif worker.is_frozen():
                    worker.stop()
                    outcome = Crash(f"the worker froze for {PATIENCE:g} s")
                else:
                    continue
                index = worker.held.popleft()
                if isinstance(outcome, Crash):
                    if worker.pipe.closed:
                        workers[place] = _Worker(job)
                        waiting.extendleft(reversed(worker.held))
                    attempts[index] += 1
                    if attempts[index] < ATTEMPTS:
                        waiting.appendleft(index)
                        continue
                yield index, outcome
    finally:
        for worker in workers:
            worker.stop()


def attempt(job: Callable[[Item], Outcome], item: Item) -> Outcome | Crash | IrisgateError | OSError:
    """An error that is returned is not this item's fault: the rest would fail too."""
    try:
        return job(item)
    except (IrisgateError, OSError) as error:
        return error
    except ImportError as error:
        return IrisgateError(f"the installation is incomplete: {error}")
    except Exception as error:
        return Crash(describe(error))


class _Worker:
    def __init__(self, job: Callable[[Any], Any]) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_work, args=(job, far_end), daemon=True)
        self.process.start()
        far_end.close()
        self.held: deque[int] = deque()
        self.since, self.seconds_used = 0.0, 0.0

    def give(self, index: int, item: Any) -> None:
        if not self.held:
            self.since = time.monotonic()
        self.held.append(index)
        with suppress(OSError):  # a dead worker shows in `receive`
            self.pipe.send(item)

    def is_frozen(self) -> bool:
        if not self.held or time.monotonic() - self.since < PATIENCE or self.pipe.poll():
            return False
        before, self.since = self.seconds_used, time.monotonic()
        with suppress(psutil.Error):
            self.seconds_used = sum(psutil.Process(self.process.pid).cpu_times()[:2])
        return self.seconds_used == before

    def receive(self) -> Any:
        try:
            outcome = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            return Crash(f"the worker died with status {self.process.exitcode}")
        if isinstance(outcome, Exception):
            raise outcome
        self.since = time.monotonic()
        return outcome

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _work(job: Callable[[Any], Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    die_with_parent()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(attempt(job, pipe.recv()))
