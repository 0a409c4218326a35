"""The table of a run's child processes, and how one is started, watched and ended."""

import ctypes
import multiprocessing
import os
import signal
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from ...capture.channel import Channel
from ...errors import InputError, IrisgateError


class Policy(NamedTuple):
    restarts: int | None  # in a row, with no work done in between; None is without end
    essential: bool  # once the restarts are used up, the run fails; otherwise it goes on without
    grace: float = 0.0  # seconds between being asked to end and being killed


PROCESSES = {
    "capture": Policy(restarts=0, essential=True),  # of a file: a fault would leave a gap
    "capture of a device": Policy(restarts=None, essential=True),  # a camera or network stream
    "worker": Policy(restarts=20, essential=True),
    "recorder": Policy(restarts=0, essential=True),
    "display": Policy(restarts=5, essential=False, grace=1.0),
}
PR_SET_PDEATHSIG, PR_SET_NAME = 1, 15


class Child:
    """Runs `target(channel, *arguments)`. Times are on the run's clock."""

    def __init__(self, role: str, target: Callable[..., None], *arguments: Any) -> None:
        self.role, self.policy = role, PROCESSES[role]
        self.restarts = 0
        self._target, self._arguments = target, arguments
        self._failures = 0
        self._start()

    @property
    def pid(self) -> int:
        return self._process.pid or 0

    def receive(self) -> list[list[Any]]:
        """What the child sent. If it has gone, `fate` says how, and `error` holds what it raised."""
        try:
            messages = self.channel.receive()
        except EOFError:
            self._process.join(1)
            status = self._process.exitcode or 0
            self.kill(f"was killed by signal {-status}" if status < 0 else f"exited with status {status}")
            return []
        if messages and messages[-1][0] == "error":
            self.error = error_from(*messages.pop()[1:])
            self.kill(f"failed: {self.error}")
        return messages

    def worked(self) -> None:
        self._failures = 0

    def still_for(self, now: float) -> float:
        """Seconds for which it has been seen to use no processor time. That tells frozen from slow."""
        if now - self._looked >= 0.5:
            with suppress(psutil.Error):
                used = sum(psutil.Process(self.pid).cpu_times()[:2])
                if used != self._used or now - self._looked > 2:
                    self._used, self._moved = used, now
            self._looked = now
        return self._looked - self._moved

    def is_stopped(self) -> bool:
        with suppress(psutil.Error):
            return psutil.Process(self.pid).status() == psutil.STATUS_STOPPED
        return False

    def restart(self) -> bool:
        """Apply the policy to a child that has gone. False if the run goes on without it."""
        self._failures += 1
        if self.policy.restarts is None or self._failures <= self.policy.restarts:
            self.restarts += 1
            self._start()
            return True
        if self.policy.essential:
            again = f", and {self.policy.restarts} replacements did no better" if self.policy.restarts else ""
            raise self.error or IrisgateError(f"the {self.role} process {self.fate}{again}")
        return False

    def kill(self, fate: str = "was ended") -> None:
        if self.fate is None:
            self.fate = fate
            if self.policy.grace:
                self._process.terminate()
                self._process.join(self.policy.grace)
            self._process.kill()
            self._process.join(5)  # one that is stuck in a driver dies when the driver lets go
            self.channel.close()

    def _start(self) -> None:
        # A fork shares the loaded libraries, models and kernels: it starts at once and takes little memory.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        near, far = socket.socketpair()
        self._process = context.Process(target=_live, args=(self.role, far, self._target, self._arguments), daemon=True)
        with far, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # ZeroMQ's threads hold no lock that a child takes
            self._process.start()
        self.channel = Channel(near)
        self.fate: str | None = None
        self.error: IrisgateError | None = None
        self._used = self._looked = self._moved = -1.0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def die_with_parent() -> None:
    """Call first in a child of `multiprocessing`."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait_and_exit() -> None:
        parent.join()
        os._exit(1)

    if sys.platform == "linux":  # this works even on a child that is frozen, or stuck in a library
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent.pid:
            os._exit(1)
    else:
        threading.Thread(target=wait_and_exit, daemon=True).start()


def error_from(text: str, exit_status: int) -> IrisgateError:
    return InputError(text) if exit_status == InputError.exit_status else IrisgateError(text)


def describe(error: Exception) -> str:
    """An unforeseen exception in one line, and without the variables that could hold biometric data."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {place.name}, line {place.lineno}: {' '.join(str(error).split()):.200}"


def _live(role: str, end: socket.socket, target: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    die_with_parent()
    # Signals to the whole group are the parent's to handle: it finishes the recording, and then ends its children.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN if role == "recorder" else signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_NAME, f"iris-{role}".encode())
    channel = Channel(end)
    try:
        target(channel, *arguments)
    except EOFError:
        pass
    except IrisgateError as error:
        channel.send("error", str(error), error.exit_status)
    except Exception as error:
        channel.send("error", f"the {role} process met {describe(error)}", 1)
