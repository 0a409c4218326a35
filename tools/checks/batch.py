"""Check that `irisgate batch` gives identical results locally, killed then resumed, and on Dask with a worker killed.

python -m tools.checks.batch TREE
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from tools.rigs.stream_servers import free_port

PATIENCE_SECONDS = 600


def results_in(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.jsonl")}


def batch_command(tree: Path, out: Path, *options: str) -> list[str]:
    return [sys.executable, "-m", "irisgate", "batch", str(tree), "--out", str(out), "--encoder", "gabor", *options]


def run_locally(tree: Path, out: Path) -> None:
    subprocess.run(batch_command(tree, out, "--workers", "2"), check=True)


def kill_then_resume(tree: Path, out: Path, after: int) -> tuple[int, int]:
    """Kills once `after` results are there. Returns how many there then were, and how many of those were redone."""
    command = batch_command(tree, out, "--workers", "1")
    with subprocess.Popen(command) as first:
        _wait_until(lambda: len(list(out.rglob("*.jsonl"))) >= after)
        first.kill()
    written = {path: path.stat().st_mtime_ns for path in out.rglob("*.jsonl")}
    subprocess.run(command, check=True)
    return len(written), sum(path.stat().st_mtime_ns != then for path, then in written.items())


def run_on_dask(tree: Path, out: Path, victim: str = "worker") -> subprocess.CompletedProcess[str]:
    """The victim, a worker or the scheduler, is killed while that worker is writing a result."""
    with _cluster() as (address, scheduler, worker):
        command = batch_command(tree, out, "--scheduler", address)
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as batch:
            try:
                _wait_until(lambda: any("drafts" in file.path for file in worker.open_files()))
                {"worker": worker, "scheduler": scheduler}[victim].kill()
                said = batch.communicate(timeout=PATIENCE_SECONDS)[1]
            finally:
                batch.kill()
    return subprocess.CompletedProcess(command, batch.returncode, stderr=said)


@contextmanager
def _cluster() -> Iterator[tuple[str, psutil.Popen, psutil.Popen]]:
    from distributed import Client

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", str(port), *loopback]
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny", "--nthreads", "1", *loopback]
    processes = [psutil.Popen(command, stderr=subprocess.DEVNULL) for command in (scheduler, worker, worker)]
    try:
        with Client(address, timeout=PATIENCE_SECONDS) as client:
            client.wait_for_workers(2, timeout=PATIENCE_SECONDS)
        yield address, processes[0], processes[1]
    finally:
        for process in processes:
            if process.poll() is None:
                process.kill()
            process.wait()


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the batch never got that far")
        time.sleep(0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    tree = parser.parse_args().tree
    with tempfile.TemporaryDirectory() as scratch:
        local, resumed, cluster = (Path(scratch, name) for name in ("local", "resumed", "cluster"))
        run_locally(tree, local)
        expected = results_in(local)
        kept, redone = kill_then_resume(tree, resumed, max(len(expected) // 3, 1))
        run_on_dask(tree, cluster).check_returncode()
        same = [results_in(folder) == expected for folder in (resumed, cluster)]
    print(f"{len(expected)} files, {sum(lines.count(10) for lines in expected.values())} frames")
    print(f"killed after {kept} files and resumed, with {redone} of them redone: identical {same[0]}")
    print(f"on Dask, one of two workers killed: identical {same[1]}")
    sys.exit(not all(same))


if __name__ == "__main__":
    main()
