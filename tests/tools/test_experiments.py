"""The papers' experiments and the training commands, on a few real images."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


def run_tool(name, *arguments):
    command = [sys.executable, "-m", f"tools.{name}", *map(str, arguments)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("name", "tables"), [("methods", 1), ("ablation", 1), ("he", 3), ("li", 2), ("roi", 2), ("agents", 3)]
)
def test_an_experiment_prints_its_tables(name, tables, iris_data):
    printed = run_tool(f"experiments.{name}", iris_data, "--images", 4)
    assert printed.count("\n| --- |") == tables
    assert "nan" not in printed


def test_training_twice_gives_the_same_shapes(iris_data, tmp_path):
    for name in "ab":
        run_tool("training.eyelid_shapes", iris_data, "--images", 20, "--out", tmp_path / f"{name}.npz")
    with np.load(tmp_path / "a.npz") as first, np.load(tmp_path / "b.npz") as second:
        assert len(first["upper"]) == 3
        assert all((first[lid] == second[lid]).all() for lid in ("upper", "lower"))
