"""A sample of tools/checks/faults.py and tools/checks/soak.py, and the faults that they cannot aim."""

import os
import sys
from pathlib import Path

import pytest

from irisgate.capture.run_folder import run_folder
from tools.checks.faults import FAULTS, inject
from tools.checks.soak import soak
from tools.rigs.watched_run import WatchedRun, read_lines, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="injects faults by Linux's means")


def folder_of(run):
    return next(Path(file.path).parent for file in run.process.open_files() if file.path.endswith("/lock"))


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("freeze worker", 0),
        ("kill display", 0),
        ("freeze capture", 1),
        ("kill recorder", 1),
        ("freeze recorder", 1),
        ("fill disk", 1),
        ("kill all", -9),
        ("interrupt", 130),
    ],
)
def test_no_hang_no_orphan_and_no_silent_loss(name, status, clip, full_run, tmp_path):
    trial = inject(name, 10, clip, full_run.results, tmp_path)
    assert (trial.problems, trial.status) == ([], status), trial.log
    assert FAULTS[name].says in trial.log


def test_a_frame_that_kills_two_workers_gets_a_reason_and_the_rest_go_on(clip, full_run, tmp_path):
    results = tmp_path / "results.jsonl"
    with WatchedRun(tmp_path, clip, "--workers", 1, "--jsonl", results, "--wait-for", 1, worker_timeout=600) as run:
        worker, slots = run.child("worker"), folder_of(run)
        run.status()
        wait_until(lambda: worker.status() == "sleeping")
        worker.suspend()
        _starter = run.subscribe("end")
        wait_until((slots / "slot-3").exists)
        run.status(), run.status()  # by now the first frame has passed the gate
        os.truncate(slots / "slot-0", 1)  # whoever reads it fails
        run.child("capture").suspend()
        worker.resume()
        status = run.status(lambda status: status["frames"] >= 3)
    first, *rest = read_lines(results)
    assert (first["reason"], status["restarts"]["worker"]) == ("worker_crashed", 2)
    assert rest and rest == full_run.results[1 : len(rest) + 1]


def test_even_a_frozen_child_dies_with_its_parent_and_the_next_run_clears_up(clip, tmp_path):
    with WatchedRun(tmp_path, clip, "--wait-for", 1) as run:
        run.child("worker").suspend()
        slots = folder_of(run)
        with run_folder():
            assert slots.stat().st_mode & 0o777 == 0o700  # a living run's folder is left alone
        run.process.kill()
        assert not run.orphans()
    with run_folder() as own:
        wait_until(lambda: not slots.exists())
    assert not own.exists()


def test_memory_and_descriptors_stay_flat(tmp_path):
    early, late = soak(1000, False, tmp_path)
    assert late.memory < 1.05 * early.memory and late.descriptors < 1.05 * early.descriptors
