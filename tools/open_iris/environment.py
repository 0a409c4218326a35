"""The real open-iris in an environment of its own, and the cases that it is given in place of its network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import irisgate
from irisgate.evaluation.acquisition import main_eye
from irisgate.pipeline.eye import OCCLUDED

DEFAULT_FOLDER = Path(os.environ.get("OPEN_IRIS_ENVIRONMENT", Path.home() / ".cache" / "irisgate" / "open-iris"))
PACKAGES = ("open-iris==1.11.2", "pyzmq", "msgpack")
EYEBALL = (2.0, 1.3)  # semi-axes in iris radii, before the lids cut it


def run_peer(environment: Path, *arguments: object) -> Any:
    """Installs the package on first use. Its pins need Python 3.11."""
    python = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not any(environment.glob("**/site-packages/open_iris-*")):
        interpreter = sys.executable if sys.version_info[:2] == (3, 11) else shutil.which("python3.11")
        if interpreter is None:
            sys.exit("open-iris needs python3.11 on PATH")
        subprocess.run([interpreter, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True, stdout=sys.stderr)
    command = [python, Path(__file__).with_name("peer.py"), *map(str, arguments)]
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | threads).stdout)


def write_case(folder: Path, number: int, grey: np.ndarray) -> None:
    """The picture, with irisgate's segmentation as the four maps that open-iris's network would give."""
    result = irisgate.segment(grey)
    if not result.eyes:
        return
    eye = result.eyes[main_eye(result)]
    rows, columns = np.ogrid[: grey.shape[0], : grey.shape[1]]
    eyeball = np.hypot((columns - eye.iris.x) / EYEBALL[0], (rows - eye.iris.y) / EYEBALL[1]) < eye.iris.radius
    if eye.eyelids.upper is not None:
        eyeball &= rows >= np.interp(columns, *eye.eyelids.upper.T)
    if eye.eyelids.lower is not None:
        eyeball &= rows <= np.interp(columns, *eye.eyelids.lower.T)
    iris, pupil = (
        eyeball & cv2.fillPoly(np.zeros_like(grey), [edge.contour.round().astype(np.int32)], (1,)).astype(bool)
        for edge in (eye.iris, eye.pupil)
    )
    maps = np.dstack([eyeball, iris & ~pupil, pupil, result.mask() == OCCLUDED])
    np.savez(folder / f"{number:06}.npz", grey=grey, maps=maps)
