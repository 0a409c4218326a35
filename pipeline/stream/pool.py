"""The gate and the workers behind it. Results leave in the order in which their frames came."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...configs.settings import Settings
from ..gate.tracking import Gate
from ..gate.verdict import Detection
from ..result import Reason, Result
from .outcome import PENDING, Finding, Outcome
from .processes import Child
from .status import Status
from .worker import work

ATTEMPTS = 2
BUSY_LIMIT = 120.0  # seconds of work on one frame; enough to compile a kernel on a loaded machine


@dataclass(slots=True)
class _Job:
    outcome: Outcome
    detections: tuple[Detection, ...]
    with_masks: bool
    attempts: int = 0


@dataclass(slots=True)
class _Worker:
    child: Child
    jobs: deque[_Job] = field(default_factory=deque)
    ready: bool = False
    since: float = 0.0  # when it began its current job

    def send(self, job: _Job) -> None:
        self.child.channel.send(job.outcome.slot, job.outcome.header, job.detections, job.with_masks)


class Pool:
    def __init__(self, size: int, depth: int, folder: Path, settings: Settings, status: Status, now: float) -> None:
        """Each worker holds up to `depth` frames."""
        self._depth, self._status = depth, status
        self._timeout = settings.stream.worker_timeout
        self._gate = Gate(settings.pipeline)
        self._workers = [_Worker(Child("worker", work, folder, settings.pipeline), since=now) for _ in range(size)]
        self._in_order: deque[Outcome] = deque()
        self.children = [worker.child for worker in self._workers]

    def __len__(self) -> int:
        return len(self._in_order)

    @property
    def ready(self) -> bool:
        return all(worker.ready for worker in self._workers)

    @property
    def has_room(self) -> bool:
        return any(len(worker.jobs) < self._depth for worker in self._workers)

    def submit(self, outcome: Outcome, with_masks: bool, now: float) -> None:
        self._in_order.append(outcome)
        if outcome.frame.fault is not None:
            _reject(outcome, Reason.UNREADABLE)
        elif (verdict := self._gate.check(outcome.frame)).reason:
            _reject(outcome, verdict.reason)
        else:
            worker = min(self._workers, key=lambda worker: (len(worker.jobs), not worker.ready))
            if not worker.jobs:
                worker.since = now
            worker.jobs.append(_Job(outcome, verdict.detections, with_masks))
            worker.send(worker.jobs[-1])

    def service(self, readable: set[object], now: float) -> None:
        for worker in self._workers:
            if worker.child.channel.fileno() in readable:
                for kind, *content in worker.child.receive():
                    worker.ready, worker.since = True, now
                    if kind == "result":
                        worker.jobs.popleft().outcome.finding = Finding(*content)
                        worker.child.worked()
            elif (worker.jobs or not worker.ready) and self._is_stuck(worker, now):
                worker.child.kill("stopped responding")
            if worker.child.fate:
                self._replace(worker, now)

    def finished(self) -> Iterator[Outcome]:
        while self._in_order and self._in_order[0].finding is not PENDING:
            yield self._in_order.popleft()

    def _is_stuck(self, worker: _Worker, now: float) -> bool:
        held = now - worker.since
        return held > BUSY_LIMIT or (held > 0.5 and worker.child.still_for(now) > self._timeout)

    def _replace(self, worker: _Worker, now: float) -> None:
        news = f"a worker {worker.child.fate}, and was replaced"
        worker.child.restart()
        if worker.jobs and worker.ready:
            job = worker.jobs[0]
            job.attempts += 1
            if job.attempts == ATTEMPTS:
                _reject(worker.jobs.popleft().outcome, Reason.WORKER_CRASHED)
                news += f"; frame {job.outcome.frame.number} did that twice, and is reported as worker_crashed"
        self._status.warn(news)
        worker.ready, worker.since = False, now
        for job in worker.jobs:
            worker.send(job)


def _reject(outcome: Outcome, reason: Reason) -> None:
    outcome.finding = Finding.of(Result.rejected(outcome.frame, reason), True)
