"""Runs inside open-iris's own environment, where irisgate is not installed. Prints JSON.

peer.py time FOLDER              CPU milliseconds for each case, from segmentation map to template
peer.py match FOLDER ENDPOINT    scores in its matcher: its templates, and those that arrive at ENDPOINT
"""

import itertools
import json
import sys
import time
from pathlib import Path

import cv2
import iris
import msgpack
import numpy as np
import zmq

CLASSES = {0: "eyeball", 1: "iris", 2: "pupil", 3: "eyelashes"}
PATIENCE_MS = 300_000


class GivenMap(iris.Algorithm):
    """Stands in for the network, whose weights are not in the package."""

    def run(self, image: iris.IRImage) -> iris.SegmentationMap:
        return self.given


class Upright(iris.Algorithm):
    """The given maps do not reach the corners of the eye, from which it would take the roll."""

    def run(self, geometries: iris.GeometryPolygons) -> iris.EyeOrientation:
        return iris.EyeOrientation(angle=0.0)


def own_templates(folder: Path) -> tuple[dict[int, iris.IrisTemplate], list[float]]:
    config = iris.IRISPipeline.load_config(None)
    stand_ins = {"segmentation": "__main__.GivenMap", "eye_orientation": "__main__.Upright"}
    for node in config["pipeline"]:
        node["callbacks"] = None  # its quality checks
        if node["name"] in stand_ins:
            node["algorithm"] = {"class_name": stand_ins[node["name"]], "params": {}}
    pipeline = iris.IRISPipeline(config)
    templates, milliseconds = {}, []
    for path in sorted(folder.glob("*.npz")):
        case = np.load(path)
        GivenMap.given = iris.SegmentationMap(predictions=case["maps"].astype(np.float32), index2class=CLASSES)
        image = iris.IRImage(img_data=case["grey"], eye_side="left", image_id=path.stem)
        began = time.process_time()
        output = pipeline(image)
        if output["error"]:
            print(f"open-iris failed on case {path.stem}: {output['error']['message']}", file=sys.stderr)
        else:
            milliseconds.append(1000 * (time.process_time() - began))
            templates[int(path.stem)] = output["iris_template"]
    return templates, milliseconds


def streamed_templates(endpoint: str) -> dict[int, iris.IrisTemplate]:
    socket = zmq.Context.instance().socket(zmq.SUB)
    socket.rcvtimeo = PATIENCE_MS
    socket.connect(endpoint)
    socket.subscribe("template")
    socket.subscribe("end")
    templates = {}
    while (parts := socket.recv_multipart())[0] != b"end":
        code, mask = (np.unpackbits(np.frombuffer(part, np.uint8), bitorder="little") for part in parts[2:4])
        code, mask = (bits.reshape(256, 16, 2, 2).swapaxes(0, 1).astype(bool) for bits in (code, mask))
        templates[msgpack.unpackb(parts[1])["frame"]] = iris.IrisTemplate.convert_to_new_format(code, mask, "v0.1")
    return templates


def match(folder: Path, endpoint: str) -> dict[str, object]:
    ours, theirs = streamed_templates(endpoint), own_templates(folder)[0]
    matcher = iris.HammingDistanceMatcher()
    both = sorted(ours.keys() & theirs.keys())
    pairs = list(itertools.combinations(both, 2))
    return {
        "version": iris.__version__,
        "pairs": pairs,
        "irisgate against open-iris": [matcher.run(ours[a], theirs[b]) for a, b in pairs],
        "open-iris against open-iris": [matcher.run(theirs[a], theirs[b]) for a, b in pairs],
        "same image": [matcher.run(ours[a], theirs[a]) for a in both],
        "serialised": {a: ours[a].serialize() for a in both[:1]},
    }


if __name__ == "__main__":
    cv2.setNumThreads(1)
    folder = Path(sys.argv[2])
    print(json.dumps(own_templates(folder)[1] if sys.argv[1] == "time" else match(folder, sys.argv[3]), default=float))
