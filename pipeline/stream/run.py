"""One run: capture process -> gate -> workers -> in order -> outlets. One thread drives it all."""

import gc
import secrets
import time
from contextlib import ExitStack
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

import zmq

from ...capture.run_folder import run_folder
from ...capture.sources.opening import is_device
from ...configs.settings import Settings
from ...errors import IrisgateError
from .feed import Feed
from .outcome import Outcome
from .outlet import Outlet
from .processes import Child, usable_cores
from .sinks import Sinks
from .status import Status, log
from .watchdog import WatchedFeed

if TYPE_CHECKING:
    from .pool import Pool

HEARTBEAT_SECONDS = 0.5
STEP_SECONDS = 0.05  # the longest wait in a step, so that timers and Ctrl-C are seen
RETRY_SECONDS = 0.002
LONGEST_TICK = 1.0  # the run's clock stands still while the run itself is suspended, so no child is blamed for that
DEFAULT_WORKERS = 4  # about as many as one decoder can feed
# A file's frames are handled in rounds: each wake-up costs more than a frame's messages do, and empties the caches.
ROUND_SECONDS = 0.006
MAX_SLOTS = 160  # each takes a descriptor, of which macOS allows 256
FILE_DEPTH = 8  # frames that a worker holds, so that it never idles; a live frame would only grow old there


class Run:
    """Enter it, add outlets and sinks, `prepare`, then `step` until `done`. Leaving it sends `end`."""

    def __init__(self, spec: str, settings: Settings) -> None:
        self.id = secrets.token_hex(8)
        self.settings = settings
        self.outlets: list[Outlet] = []
        self.status = Status(settings.pipeline)
        self.latest: dict[str, Any] = {}  # the last `status` message
        self.keep_masks = False
        self.resources = ExitStack()  # closed after `end` has been delivered
        self._spec = spec
        self._workers = settings.stream.workers or min(usable_cores(), DEFAULT_WORKERS)
        self._pool: Pool | None = None
        self._out: list[Outcome] = []
        self._stopping = False
        self._now = self._next_beat = 0.0
        self._tick = time.monotonic()

    def __enter__(self) -> Self:
        with self.resources:
            self.folder = self.resources.enter_context(run_folder())
            slot_count = min((self._workers + 1) * FILE_DEPTH + self.settings.stream.live_backlog, MAX_SLOTS)
            kind = WatchedFeed if is_device(self._spec) else Feed
            self._feed = kind(self._spec, slot_count, self.folder, self.settings, self.status)
            self.sinks = Sinks(self.settings.stream.stall_timeout, self.status)
            self.resources.callback(lambda: [child.kill() for child in self._children()])
            self.resources = self.resources.pop_all()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        with self.resources:
            try:
                self.end(error)
            except IrisgateError as second:
                if error is None:
                    raise
                log.warning(str(second))

    @property
    def done(self) -> bool:
        return self._feed.ended and not self._feed.waiting and not self._pool

    def wait_for_source(self) -> None:
        """Raises if the source is bad. Afterwards `status` says what it is."""
        # Loaded while the source opens, and only now, so that the children started so far do not carry numba.
        import_module(".pool", __package__)
        while not self._feed.opened:
            self._service(STEP_SECONDS)
            if self._feed.error and not self._feed.opened:
                raise self._feed.error

    def prepare(self) -> None:
        """Load the models and kernels once, here, and start the workers."""
        self.wait_for_source()
        from ..process import warm_up
        from .pool import Pool
        from .warming import announce_compiling

        with announce_compiling(log.warning):
            warm_up(self.settings.pipeline)
        while not self.sinks.ready:  # one that cannot start is an error before any output is made
            self._service(STEP_SECONDS)
        gc.freeze()  # or each collection would walk numba's objects, and copy their pages in every worker
        self.resources.callback(gc.unfreeze)
        depth = 1 if self.status.live else FILE_DEPTH
        self._pool = Pool(self._workers, depth, self.folder, self.settings, self.status, self._now)

    def step(self) -> list[Outcome]:
        """The frames that have just been finished and sent. Their pixels are valid until the next step."""
        pool, feed = self._pool, self._feed
        assert pool is not None
        if self._stopping and not feed.ended:
            feed.stop()
        if self.status.state == "waiting" and pool.ready and all(o.ready for o in self.outlets):
            self.status.state, self._next_beat = "running", self._now
        if self._now >= self._next_beat:
            self._beat()
        if self.status.state == "running":
            feed.release(self._out)
        if not self.status.live and not self._can_admit():
            time.sleep(ROUND_SECONDS)
        self._service(0 if self._can_admit() else STEP_SECONDS)
        with_masks = self.keep_masks or any(outlet.wants_masks for outlet in self.outlets)
        while self._can_admit():
            pool.submit(feed.take(), with_masks, self._now)
        self._out = list(pool.finished())
        for outcome in self._out:
            for outlet in self.outlets:
                outlet.send(outcome)
            self.status.count(outcome)
        return self._out

    def stop(self) -> None:
        """Read no more, and finish the frames that were read. Safe in a signal handler."""
        self._stopping = True

    def end(self, error: BaseException | None = None) -> None:
        """Send `end`, and wait for those that must get everything. Raises the fault that cut the source short."""
        if self.status.state == "ended":
            return
        fault = error or self._feed.error
        self.status.state = "ended"
        self._feed.stop()
        for child in self._pool.children if self._pool is not None else ():
            child.kill()
        self._beat()
        stopped = isinstance(fault, KeyboardInterrupt | GeneratorExit) or (self._stopping and fault is None)
        outcome = "stopped" if stopped else "failed" if fault else "complete"
        for outlet in self.outlets:
            outlet.end(outcome, str(fault) if outcome == "failed" else None)
        while not isinstance(error, KeyboardInterrupt) and not all(outlet.finished for outlet in self.outlets):
            try:
                self._service(STEP_SECONDS)
            except IrisgateError as lost:  # the others must still get their end
                fault = fault or lost
        if fault and fault is not error:
            raise fault

    def snapshot(self) -> dict[str, Any]:
        return self.status.beat(self._children())

    def idle(self) -> None:
        """After the end: keep the sinks that stay up supplied with heartbeats."""
        if self._now >= self._next_beat:
            self._beat()
        self._service(HEARTBEAT_SECONDS)

    def _can_admit(self) -> bool:
        if not self._feed.waiting or self._pool is None or not self._pool.has_room:
            return False
        return not any(outlet.blocked for outlet in self.outlets)

    def _service(self, timeout: float) -> None:
        inputs: list[Any] = [(child.channel.fileno(), _INPUT) for child in self._children() if not child.fate]
        for outlet in self.outlets:
            inputs += [(socket, _INPUT) for socket in outlet.sockets]
            timeout = min(timeout, RETRY_SECONDS) if outlet.polling else timeout
        events = zmq.zmq_poll(inputs, round(timeout * 1000)) if inputs else time.sleep(timeout) or []
        readable: set[object] = {source for source, _ in events}
        tick = time.monotonic()
        self._now, self._tick = self._now + min(tick - self._tick, LONGEST_TICK), tick
        if self._pool is not None and self.status.state != "ended":
            self._pool.service(readable, self._now)
        self._feed.service(readable, self._now)
        for outlet in list(self.outlets):
            try:
                outlet.service(readable, self._now)
                self.sinks.check(outlet)
            except IrisgateError as error:
                self._abandon(outlet, error)
                raise
        self.sinks.service(readable, self._now)

    def _abandon(self, outlet: Outlet, error: IrisgateError) -> None:
        self.outlets.remove(outlet)
        if self.status.state != "ended":
            outlet.end("failed", str(error))

    def _beat(self) -> None:
        self._next_beat = self._now + HEARTBEAT_SECONDS
        self.latest = self.snapshot()
        for outlet in self.outlets:
            outlet.status(self.latest)

    def _children(self) -> list[Child]:
        return [self._feed.child, *(self._pool.children if self._pool is not None else ()), *self.sinks.children]


_INPUT = int(zmq.POLLIN)
