"""The agents paper's experiments: centre error by iteration and by concentration, and pixel error by layout.

python -m tools.experiments.agents DATA [--images N]
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import typer

from irisgate.pipeline.segmentation.agents import swarm
from irisgate.pipeline.segmentation.agents.method import enhance
from irisgate.pipeline.segmentation.agents.refining import INNER, OUTER, contour, refine, rough_pupil, under_lids
from irisgate.pipeline.segmentation.agents.viewpoints import LAYOUTS, from_agents, layout
from irisgate.pipeline.segmentation.steps.eyelids import locate_eyelids
from irisgate.pipeline.segmentation.steps.limbus import rough_limbus
from irisgate.pipeline.segmentation.steps.mask import annulus_mask
from irisgate.pipeline.segmentation.steps.window import search_window

from ..labelled_eyes import LabelledEye, labelled_eyes
from .measuring import percent, print_table

LIMITS = (2, 3, 5, 10)  # pixels
ITERATIONS = (1, 2, 3, 5, 10, 20, swarm.MOST_ITERATIONS)
CONCENTRATIONS = (0.06, 0.1, swarm.CROWD_SHARE, 0.3, 0.5)
# Which of its other layouts have how many viewpoints is shown only in a figure.
PAPER = {1: "9.9%", 13: "4.6%", "The agents": "7.9%"}


def main(data: Path, images: int | None = None) -> None:
    by_iteration, by_concentration, by_layout = defaultdict(list), defaultdict(list), defaultdict(list)
    for eye in labelled_eyes(data / "interval/test", images):
        window = search_window(eye.grey, None)
        history = list(islice(swarm.iterate(enhance(window.pixels)[1]), swarm.MOST_ITERATIONS))
        crowds = np.array([*map(swarm.concentration, history[:-1]), 1])
        stops = {share: int(np.argmax(crowds >= share)) + 1 for share in CONCENTRATIONS}
        centres = {
            stop: window.to_frame(swarm.vote_for_centre(history[stop - 1])) for stop in {*ITERATIONS, *stops.values()}
        }
        errors = {stop: np.hypot(x - eye.pupil.x, y - eye.pupil.y) for stop, (x, y) in centres.items()}
        for iteration in ITERATIONS:
            by_iteration[iteration].append(errors[iteration])
        for share, stop in stops.items():
            by_concentration[f"{share:.0%}"].append((errors[stop], stop))
        for name, wrong in pixel_errors(eye, history[stops[swarm.CROWD_SHARE] - 1]):
            by_layout[name].append(wrong)

    limits = [f"Under {limit} px" for limit in LIMITS]
    rows = ([iteration, *_within(errors)] for iteration, errors in by_iteration.items())
    print_table("Pupil centre on `interval/test` by iteration (rule TA).", ["Iterations", *limits], rows)
    rows = (
        [share, *_within(np.array(runs)[:, 0]), f"{np.mean(runs, 0)[1]:.1f}"]
        for share, runs in by_concentration.items()
    )
    title = f"By concentration (rule TB); the method stops at {swarm.CROWD_SHARE:.0%}. The paper: 93% under 5 px."
    print_table(title, ["Agents within 3 px", *limits, "Mean iterations"], rows)
    rows = (
        [name, *(percent(share, 2) for share in np.mean(wrong, 0)), PAPER.get(name, "")]
        for name, wrong in by_layout.items()
    )
    print_table("Pixels wrong, by viewpoints.", ("Viewpoints", "MVBR alone", "With He's eyelids", "The paper"), rows)


def pixel_errors(eye: LabelledEye, agents: np.ndarray) -> Iterator[tuple[int | str, tuple[float, float]]]:
    """The paper scores all that lies between its two curves; the method goes on to find the lids."""
    window = search_window(eye.grey, None)
    (stretched, levels), centre = enhance(window.pixels), swarm.vote_for_centre(agents)
    pupil = rough_pupil(levels, centre)
    limbus = rough_limbus(stretched, pupil)
    layouts = {count: layout(centre, pupil.radius, count) for count in LAYOUTS}
    for name, viewpoints in (layouts | {"The agents": from_agents(centre, pupil.radius, agents)}).items():
        inner, outer = refine(stretched, viewpoints, pupil, INNER), refine(stretched, viewpoints, limbus, OUTER)
        alone, with_lids = np.zeros((2, *eye.grey.shape), np.uint8)
        if inner is not None and outer is not None:
            curves = [window.boundary(contour(centre, radii)) for radii in (inner, outer, under_lids(outer))]
            cv2.fillPoly(alone, [curve.contour.round().astype(np.int32) for curve in curves[:2]], 1)
            mask = annulus_mask(eye.grey.shape, curves[0], curves[2], locate_eyelids(eye.grey, curves[0], curves[2]))
            with_lids[mask.box] = mask.pixels
        yield name, (np.mean((alone > 0) != eye.mask), np.mean((with_lids > 0) != eye.mask))


def _within(errors: np.ndarray) -> list[str]:
    return [percent(np.less(errors, limit)) for limit in LIMITS]


if __name__ == "__main__":
    typer.run(main)
