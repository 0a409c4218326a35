import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]


def _existing(path, what):
    if not path.is_dir():
        pytest.skip(f"needs {what} at {path}")
    return path


@pytest.fixture(scope="session")
def samples():
    return _existing(ROOT.parent / "shared" / "samples", "the sample clips")


@pytest.fixture(scope="session")
def iris_data():
    return _existing(Path(os.environ.get("IRISGATE_DATA", Path.home() / "iris-data")), "the real iris sets")


@pytest.fixture(scope="session")
def irisgate_command():
    return [sys.executable, "-m", "irisgate"]


@pytest.fixture(scope="session")
def cli(irisgate_command):
    """Run `irisgate ARGUMENTS...` to its end, and check its exit status unless `status` is None."""

    def run(*arguments, status=0, timeout=240, **options):
        command = [*irisgate_command, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stderr
        return done

    return run
