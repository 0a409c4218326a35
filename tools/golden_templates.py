"""Write docs/golden-templates.json from the rendered eye: python -m tools.golden_templates"""

import json
from itertools import combinations_with_replacement
from pathlib import Path

import msgspec
import numpy as np

import irisgate
from irisgate.capture.sources.rendered_eye import render_still
from irisgate.pipeline.templates.compare import align
from irisgate.pipeline.templates.encoders import VERSIONS
from irisgate.pipeline.templates.template import LAYOUTS, Template
from irisgate.sinks.gallery.records import TemplateRecord

GOLDEN = Path(__file__).parents[1] / "docs" / "golden-templates.json"
POSES = {
    "eye": {"person": 0},
    "same-eye-turned": {"person": 0, "roll": 9, "dilation": 0.46, "openness": 0.8, "seed": 1},
    "other-eye": {"person": 1},
}
SLIVER_COLUMNS = 3  # too few bits to compare


def main() -> None:
    images = {name: render_still(**pose).pixels for name, pose in POSES.items()}
    eyes = {name: irisgate.segment(image).eyes[0] for name, image in images.items()}
    templates, pairs = {}, []
    for encoder, version in VERSIONS.items():
        made = {f"{version}/{name}": irisgate.encode(images[name], eye, encoder) for name, eye in eyes.items()}
        whole = made[f"{version}/eye"]
        made[f"{version}/sliver"] = Template(
            version, whole.code, whole.mask * (np.arange(len(whole.mask)) < SLIVER_COLUMNS)
        )
        for a, b in combinations_with_replacement(made, 2):
            distance, shift = align(made[a], made[b])
            pairs.append({"a": a, "b": b, "distance": distance, "shift": shift})
        templates |= {name: msgspec.to_builtins(TemplateRecord.of(template)) for name, template in made.items()}
    layouts = {version: layout._asdict() for version, layout in LAYOUTS.items()}
    golden = {"layouts": layouts, "pairs": pairs, "templates": templates}
    GOLDEN.write_text(json.dumps(golden, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
