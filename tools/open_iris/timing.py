"""Time open-iris from segmentation map to template: everything but its network.

python -m tools.open_iris.timing IMAGES [--count 20]
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from irisgate.capture.sources.images import list_images, read_image
from tools.open_iris.environment import DEFAULT_FOLDER, run_peer, write_case


def cpu_milliseconds(greys: Iterable[np.ndarray], environment: Path = DEFAULT_FOLDER) -> list[float]:
    """One figure for each picture of which it made a template. Its start is left out."""
    with tempfile.TemporaryDirectory() as folder:
        for number, grey in enumerate(greys):
            write_case(Path(folder), number, grey)
        return run_peer(environment, "time", folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--environment", type=Path, default=DEFAULT_FOLDER)
    options = parser.parse_args()
    paths = list_images(options.images, recursive=True)
    chosen = paths[:: max(len(paths) // options.count, 1)][: options.count]
    times = cpu_milliseconds((read_image(path).grey() for path in chosen), options.environment)
    print(f"open-iris without its network: median {statistics.median(times):.0f} ms of CPU over {len(times)} images")


if __name__ == "__main__":
    main()
