"""Write each image's eye as an ISO record of every form, read it back, and compare with the original.

python -m tools.checks.iso_round_trip FOLDER --count 100
"""

import argparse
from collections import defaultdict
from io import BytesIO
from pathlib import Path

import numpy as np

import irisgate
from irisgate.capture.formats.iso_export import FORMS, make_iso_record
from irisgate.capture.formats.iso_record import read_representations
from irisgate.capture.sources.images import list_images, read_image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    paths = list_images(arguments.folder, recursive=True)
    distances, sizes = defaultdict(list), defaultdict(list)
    for path in paths[:: max(1, len(paths) // arguments.count)]:
        grey = read_image(path).grey()
        for eye in irisgate.segment(grey).eyes[:1]:
            live, lids = irisgate.encode(grey, eye), (eye.eyelids.upper, eye.eyelids.lower)
            for form in FORMS:
                record = make_iso_record(grey, eye.iris.contour, lids, side=None, quality=50, form=form)
                stored = next(read_representations(BytesIO(record))).frame().grey()
                sizes[form].append(len(record))
                for found in irisgate.segment(stored).eyes[:1]:
                    distances[form].append(irisgate.compare(live, irisgate.encode(stored, found)))
    print("| Form | Median size | Eye found again | Distance to the live template: median, worst |\n|---|---|---|---|")
    for form in FORMS:
        spread = f"{np.median(distances[form]):.3f}, {max(distances[form]):.3f}" if distances[form] else ""
        found = f"{len(distances[form])} of {len(sizes[form])}"
        print(f"| `{form}` | {np.median(sizes[form]) / 1000:.0f} kB | {found} | {spread} |")


if __name__ == "__main__":
    main()
