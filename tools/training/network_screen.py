"""Train the small network that turns away the gate's false alarms before the large one sees them.

python -m tools.training.network_screen DATA WORK
"""

from pathlib import Path

import cv2
import numpy as np
import torch
import typer
from torch.nn import functional

from irisgate.pipeline.segmentation.hybrid.network import (
    CROP_SIZE,
    CROP_WIDTH,
    SCREEN_MODEL,
    SCREEN_SIZE,
    Scene,
    cut_crop,
    standardised,
)

from .augment import Framing, eye_crop
from .backgrounds import load_backgrounds
from .examples import draw_examples, load_examples
from .network_export import export
from .network_model import screen_network
from .network_negatives import Negatives

FRAMING = Framing(CROP_SIZE, CROP_WIDTH, shift=0.12, zoom=0.14)
BATCH = 128


def main(data: Path, work: Path, eyes: int = 60000, steps: int = 9000, seed: int = 0) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sets = load_examples(work)
    negatives = Negatives(sets, load_backgrounds(data, rng), rng, easy_weight=1)
    crops, is_eye = [], []
    for example in draw_examples(sets, eyes, rng):
        for crop, scene in ((eye_crop(example, FRAMING, rng).grey, Scene.OPEN_EYE), negatives.draw(example)):
            middle = (CROP_SIZE - 1) / 2
            crops.append(standardised(cut_crop(crop, middle, middle, CROP_SIZE / CROP_WIDTH, SCREEN_SIZE)))
            is_eye.append(float(scene != Scene.NO_EYE))
    inputs, targets = torch.from_numpy(np.array(crops)[:, None]), torch.tensor(is_eye)[:, None]

    network = screen_network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for step in range(steps):
        batch = torch.randint(len(inputs), (BATCH,))
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(inputs[batch].flip(3) if step % 2 else inputs[batch])
        optimiser.zero_grad()
        # Softened targets keep it from being certain about an eye unlike any that it has seen.
        functional.binary_cross_entropy_with_logits(logits.float(), 0.01 + 0.98 * targets[batch]).backward()
        optimiser.step()
        schedule.step()
    export(torch.nn.Sequential(network, torch.nn.Sigmoid()), SCREEN_SIZE, ["chance"], SCREEN_MODEL)


if __name__ == "__main__":
    typer.run(main)
