"""Where numba keeps compiled kernels when it can write neither beside them nor in the user's cache."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path


def ensure_writable() -> None:
    """numba refuses to import a cached kernel without such a folder. It loads code from there, so ours is private."""
    usual = (Path(__file__).parent, os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~"))  # noqa: PTH111
    if not os.environ.get("NUMBA_CACHE_DIR") and not any(os.access(folder, os.W_OK) for folder in usual):
        folder = os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(prefix="numba-irisgate-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
