"""`irisgate run` as a separate program, watched from outside, for the fault, soak and speed commands."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

import msgpack
import psutil
import zmq

from irisgate.capture.formats.recording_writer import RecordingWriter
from irisgate.capture.frame import Frame
from irisgate.capture.sources.demo import demo_eye
from irisgate.pipeline.result import Reason, Result
from tools.rigs.stream_servers import free_port

Found = TypeVar("Found")
PATIENCE = 240.0  # seconds; the first run after an install compiles


def wait_until(condition: Callable[[], Found], timeout: float = PATIENCE) -> Found:
    deadline = time.monotonic() + timeout
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"not so within {timeout:g} s")
        time.sleep(0.01)
    return found


def read_lines(path: Path) -> list[dict[str, Any]]:
    """The whole lines of a JSON-lines file, which may still be growing."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


def write_awkward_clip(folder: Path) -> Path:
    """Thirty frames of the demo with a blink, a clock that steps back, and a change of size."""
    writer = RecordingWriter(folder)
    for number in range(30):
        pixels = demo_eye(62 + number).pixels
        frame = Frame(pixels[::2, ::2].copy(), 8, "clip", number, number / 30, "nominal", reset=number == 0)
        frame = replace(frame, time=frame.time - 0.2) if number >= 10 else frame
        frame = replace(frame, pixels=pixels, reset=number == 26) if number >= 26 else frame
        writer.add(Result.rejected(frame, Reason.NO_IRIS).to_map(), frame)
    writer.close()
    return folder


class WatchedRun:
    """Publishes on a free port. `stream` holds settings of the table of that name. Leaving it kills what is left."""

    def __init__(self, folder: Path, *arguments: object, **stream: float) -> None:
        self.endpoint = f"tcp://127.0.0.1:{free_port()}"
        self._log = folder / "run.log"
        self._context = zmq.Context()
        self._status = self.subscribe("status")
        self._seen: set[psutil.Process] = set()
        command = [sys.executable, "-m", "irisgate", "run", *map(str, arguments), "--publish", self.endpoint]
        if stream:
            (config := folder / "run.toml").write_text(
                "[stream]\n" + "".join(f"{k} = {v}\n" for k, v in stream.items())
            )
            command += ["--config", str(config)]
        with self._log.open("wb") as log:
            self.began = time.monotonic()
            self.process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0)

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8")

    def subscribe(self, *topics: str, **options: int) -> zmq.Socket:
        """A plain SUB socket, with none of irisgate's code."""
        socket = self._context.socket(zmq.SUB)
        for name, value in {"rcvtimeo": int(PATIENCE * 1000), "reconnect_ivl": 10, **options}.items():
            setattr(socket, name, value)
        socket.connect(self.endpoint)
        for topic in topics:
            socket.subscribe(topic)
        return socket

    def status(self, condition: Callable[[dict[str, Any]], object] = bool) -> dict[str, Any]:
        """The next heartbeat that meets the condition."""

        def heard() -> dict[str, Any] | None:
            if not self._status.poll(100):
                if self.process.poll() is not None:
                    raise ChildProcessError(f"the run is over: {self.log}")
                return None
            while self._status.poll(0):
                status = msgpack.unpackb(self._status.recv_multipart()[1])
            return status if condition(status) else None  # pyright: ignore[reportPossiblyUnboundVariable]

        status = wait_until(heard)
        assert status is not None
        self.family()
        return status

    def child(self, role: str) -> psutil.Process:
        return psutil.Process(self.status(lambda status: status["processes"].get(role))["processes"][role][0])

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            members = [self.process, *self.process.children(recursive=True)]
            self._seen.update(members[1:])
            return members
        return []

    def wait(self, timeout: float = PATIENCE) -> int:
        wait_until(lambda: self.process.poll() is not None or not self.family(), timeout)
        return self.process.wait()

    def orphans(self) -> list[psutil.Process]:
        with suppress(TimeoutError):
            wait_until(lambda: not any(map(_is_alive, self._seen)), 10)
        return [process for process in self._seen if _is_alive(process)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in [*self.family(), *self._seen]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        self._context.destroy(linger=0)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
