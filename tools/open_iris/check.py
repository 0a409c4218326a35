"""Feed the real open-iris matcher from `irisgate run --encoder open-iris`, and compare error rates.

python -m tools.open_iris.check IMAGES [--eyes 20] [--each 10]
"""

import argparse
import itertools
import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from irisgate.capture.sources.images import list_images, read_image
from irisgate.evaluation.match_errors import Tally, match_errors
from irisgate.pipeline.templates.open_iris_format import from_serialised, to_serialised
from tools.open_iris.environment import DEFAULT_FOLDER, run_peer, write_case


def choose(images: Path, eyes: int, each: int) -> list[Path]:
    """Evenly spaced eyes, and evenly spaced images of each."""
    folders = [list(paths) for _, paths in itertools.groupby(list_images(images, True), lambda path: path.parent)]
    chosen = folders[:: max(len(folders) // eyes, 1)][:eyes]
    return [path for paths in chosen for path in paths[:: max(len(paths) // each, 1)][:each]]


def match_through_socket(paths: list[Path], environment: Path) -> dict[str, Any]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        endpoint = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as cases, tempfile.TemporaryDirectory() as pictures:
        for number, path in enumerate(paths):
            write_case(Path(cases), number, read_image(path).grey())
            shutil.copy(path, Path(pictures, f"{number}{path.suffix}"))
        command = ["run", pictures, "--encoder", "open-iris", "--publish", endpoint, "--wait-for", "1"]
        with subprocess.Popen([sys.executable, "-m", "irisgate", *command], stdout=sys.stderr) as publisher:
            try:
                return run_peer(environment, "match", cases, endpoint)
            finally:
                publisher.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder for each eye")
    parser.add_argument("--eyes", type=int, default=20)
    parser.add_argument("--each", type=int, default=10, help="images of each eye")
    parser.add_argument("--environment", type=Path, default=DEFAULT_FOLDER)
    options = parser.parse_args()
    paths = choose(options.images, options.eyes, options.each)
    found = match_through_socket(paths, options.environment)

    (serialised,) = found["serialised"].values()
    assert to_serialised(from_serialised(serialised)) == serialised
    same_eye = np.array([paths[a].parent == paths[b].parent for a, b in found["pairs"]])
    print(f"open-iris {found['version']}; both made templates of {len(found['same image'])} of {len(paths)} images")
    print(f"median distance between the two templates of one image: {np.median(found['same image']):.3f}")
    for name in ("irisgate against open-iris", "open-iris against open-iris"):
        scores, genuine, impostor = np.array(found[name]), Tally(), Tally()
        genuine.add(scores[same_eye])
        impostor.add(scores[~same_eye])
        print(f"{name}: {json.dumps(match_errors(genuine, impostor))}")


if __name__ == "__main__":
    main()
