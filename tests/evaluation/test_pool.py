import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from irisgate.errors import IrisgateError
from irisgate.evaluation.pool import Crash, as_finished, map_stills

# Workers cannot import this file, so `eval` is the job and each item says what to do.
DIE = "__import__('os')._exit(9)"
HANG = "__import__('time').sleep(600)"


def test_outcomes_come_in_order_and_a_crash_costs_only_its_item():
    items = ["0", "1", DIE, "3", "1 / 0", *map(str, range(5, 40))]
    outcomes = list(map_stills(eval, items, 2, crashed=lambda item, cause: cause))
    assert "died with status 9" in outcomes[2]
    assert "ZeroDivisionError" in outcomes[4]
    assert outcomes[:2] + outcomes[3:4] + outcomes[5:] == [0, 1, 3, *range(5, 40)]


def test_an_item_whose_worker_dies_once_is_tried_again(tmp_path):
    marker = f"__import__('pathlib').Path({str(tmp_path / 'tried')!r})"
    assert list(map_stills(eval, [f"{marker}.exists() or {marker}.touch() or {DIE}"])) == [True]


def test_a_crash_is_an_error_unless_the_caller_stands_in_for_it():
    with pytest.raises(IrisgateError, match="1 / 0: ZeroDivisionError"):
        list(map_stills(eval, ["1 / 0"]))


def test_a_frozen_worker_is_given_up_on(monkeypatch):
    monkeypatch.setattr("irisgate.evaluation.pool.PATIENCE", 0.2)
    assert list(as_finished(eval, [HANG], 1)) == [(0, Crash("the worker froze for 0.2 s"))]


def test_no_worker_outlives_a_killed_parent():
    program = f"""
        from irisgate.evaluation.pool import map_stills
        for pid in map_stills(eval, ["__import__('os').getpid()", {HANG!r}]):
            print(pid, flush=True)
    """
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(program)], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    with pytest.raises(psutil.NoSuchProcess):
        for _ in range(600):
            if worker.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(worker.pid)
            time.sleep(0.05)
