"""Saying so when kernels compile, which happens once after an install and can take a minute."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event

NOTICE = "compiling kernels; each feature does this on its first use after an install, for up to a minute"


class _FirstCompilation(event.Listener):
    def __init__(self, say: Callable[[str], object]) -> None:
        self._say, self._said = say, False

    def on_start(self, event: event.Event) -> None:
        if not self._said:
            self._said = True
            self._say(NOTICE)

    def on_end(self, event: event.Event) -> None:
        pass


@contextmanager
def announce_compiling(say: Callable[[str], object]) -> Iterator[None]:
    """Calls `say` once if a kernel is compiled. One that is loaded from the cache does not count."""
    with event.install_listener("numba:compile", _FirstCompilation(say)):
        yield
