"""Supervising the sinks that a run starts as its own children."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .outlet import Outlet
from .processes import Child
from .status import Status


@dataclass(slots=True)
class _Sink:
    child: Child
    outlet: Outlet
    on_ready: Callable[..., object]
    ready: bool = False
    given_up: bool = False


class Sinks:
    """A sink's process sends `ready` on its channel, and otherwise speaks only the public protocol."""

    def __init__(self, patience: float, status: Status) -> None:
        self.children: list[Child] = []
        self._sinks: list[_Sink] = []
        self._patience, self._status = patience, status

    @property
    def ready(self) -> bool:
        return all(sink.ready for sink in self._sinks)

    def add(self, child: Child, outlet: Outlet, on_ready: Callable[..., object] = lambda *_: None) -> None:
        self.children.append(child)
        self._sinks.append(_Sink(child, outlet, on_ready))

    def service(self, readable: set[object], now: float) -> None:
        for sink in self._sinks:
            child = sink.child
            if child.fate is None and child.channel.fileno() in readable:
                content: list[Any]
                for _, *content in child.receive():
                    sink.ready = True
                    child.worked()
                    sink.on_ready(*content)
            elif child.fate is None and not sink.ready and child.still_for(now) > self._patience:
                child.kill("did not start")

    def check(self, outlet: Outlet) -> None:
        """Apply the restart policy to the sink behind `outlet`, if it has gone."""
        for sink in self._sinks:
            if sink.outlet is not outlet or sink.child.fate is None or sink.given_up:
                continue
            if sink.child.error and not sink.ready:  # such as a busy port: the user must know before the run starts
                raise sink.child.error
            news = f"the {sink.child.role} {sink.child.fate}"
            sink.given_up = not sink.child.restart()
            sink.ready |= sink.given_up
            self._status.warn(f"{news}; " + ("going on without it" if sink.given_up else "starting it again"))
