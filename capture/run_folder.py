"""A run's private folder, for its slots and sockets. It is in memory where the system offers that."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PREFIX = "irisgate-run-"
SHARED_MEMORY = Path("/dev/shm")
LEAST_FREE_BYTES = 48 << 20  # a container has 64 MB by default


@contextmanager
def run_folder() -> Iterator[Path]:
    """Also clears the folders of runs that were killed."""
    homes = [home for home in (SHARED_MEMORY, Path(tempfile.gettempdir())) if home.is_dir()]
    for home in homes:
        for left in home.glob(f"{PREFIX}*"):
            if _is_abandoned(left):
                shutil.rmtree(left, ignore_errors=True)
    home = next((home for home in homes if shutil.disk_usage(home).free >= LEAST_FREE_BYTES), None)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=home))  # owner-only
    try:
        with (folder / "lock").open("wb", buffering=0) as lock:
            _lock(lock)
            lock.truncate(1)  # until now it was empty, which tells other runs that the lock is still to come
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    """A lock dies with its process. A process number would mislead once reused, or in another container."""
    with suppress(OSError):
        if (folder / "lock").stat().st_size:
            with (folder / "lock").open("r+b") as lock:
                _lock(lock)
            return True
    return False


def _lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
