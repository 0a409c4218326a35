"""Where numba keeps compiled kernels."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress

from platformdirs import user_cache_path

from .. import __version__
from ..capture.formats.outputs import OWNER_FOLDER


def choose_folder() -> None:
    """Never the install, which is numba's choice: pip would leave them there, as a package that hides the next one."""
    if not os.environ.get("NUMBA_CACHE_DIR"):
        os.environ["NUMBA_CACHE_DIR"] = _users_cache() or _temporary()
        if "numba" in sys.modules:
            sys.modules["numba"].config.reload_config()


def _users_cache() -> str | None:
    # One for each release, since numba misses a change to a constant that a kernel takes from another file.
    folder = user_cache_path("irisgate", appauthor=False, version=__version__)
    with suppress(OSError):
        if folder.is_absolute():  # it is not for a user with no home
            folder.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
            return str(folder) if os.access(folder, os.W_OK) else None
    return None


def _temporary() -> str:
    """numba refuses to import a cached kernel without a folder. It loads code from there, so this one is private."""
    folder = tempfile.mkdtemp(prefix="numba-irisgate-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
