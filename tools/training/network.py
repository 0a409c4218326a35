"""Train the hybrid method's network on every set in the work folder, and export it.

python -m tools.training.network DATA WORK --steps 6000
"""

import time
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from irisgate.pipeline.segmentation.hybrid.network import CROP_SIZE, CROP_WIDTH, MODEL, Map, Scene, standardised

from .augment import OPEN_SHARE, SHUT_SHARE, Framing, eye_crop
from .backgrounds import load_backgrounds
from .examples import Example, draw_examples, load_examples
from .network_export import export_in_8_bits
from .network_model import IrisNetwork
from .network_negatives import Negatives

FRAMING = Framing(CROP_SIZE, CROP_WIDTH, shift=0.08, zoom=0.11)
EYES_PER_BATCH, OTHERS_PER_BATCH = 20, 7
EITHER_SCENE = -100
CALIBRATION_CROPS = 300
# Added to each Map's logits on export, since the loss does not aim at overlap. Chosen by IoU on the train splits.
MAP_OFFSETS = (0.0, 0.15, -0.3, 0.0)


def main(
    data: Path,
    work: Path,
    steps: int = 6000,
    rate: float = 4e-3,
    seed: int = 0,
    out: Path = MODEL,
    resume: Annotated[Path | None, typer.Option(help="Start from these weights (the .pt of an earlier run).")] = None,
    without: Annotated[list[str] | None, typer.Option(help="Leave this set out.")] = None,
) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sets = {name: examples for name, examples in load_examples(work).items() if name not in (without or ())}
    negatives = Negatives(sets, load_backgrounds(data, rng), rng)

    network = IrisNetwork().to(memory_format=torch.channels_last)
    if resume:
        network.load_state_dict(torch.load(resume, weights_only=True))
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.08)
    losses, started = [], time.process_time()
    for step in range(1, steps + 1):
        crops, targets, weights, scenes = _batch(sets, negatives, rng)
        with torch.autocast("cpu", torch.bfloat16):
            maps, scene = network(crops)
        map_loss = functional.binary_cross_entropy_with_logits(maps[:EYES_PER_BATCH].float(), targets, weights)
        scene_loss = functional.cross_entropy(scene.float(), scenes, ignore_index=EITHER_SCENE)
        optimiser.zero_grad()
        (map_loss + 0.06 * scene_loss).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append((map_loss.item(), scene_loss.item()))
        if step % 200 == 0:
            print(step, np.mean(losses[-200:], 0).round(4), f"{time.process_time() - started:.0f} s", flush=True)

    torch.save(network.state_dict(), work / f"{out.stem}.pt")
    with torch.no_grad():
        network.maps.bias += torch.tensor(MAP_OFFSETS).repeat_interleave(4)
    typical = (eye_crop(example, FRAMING, rng).grey for example in draw_examples(sets, CALIBRATION_CROPS, rng))
    export_in_8_bits(network, map(standardised, typical), out)


def _batch(
    sets: dict[str, list[Example]], negatives: Negatives, rng: Generator
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    examples = draw_examples(sets, EYES_PER_BATCH, rng)
    crops, scenes = [], []
    targets, weights = np.zeros((2, EYES_PER_BATCH, len(Map), CROP_SIZE, CROP_SIZE), np.float32)
    for example, target, weight in zip(examples, targets, weights, strict=True):
        grey, view, in_frame, showing = eye_crop(example, FRAMING, rng)
        crops.append(grey)
        scenes.append(
            Scene.OPEN_EYE if showing > OPEN_SHARE else Scene.SHUT_EYE if showing < SHUT_SHARE else EITHER_SCENE
        )
        if showing >= SHUT_SHARE:
            target[:] = view.pupil, view.iris, view.opening, view.occluded
            # The lids are known only over the iris, and the discs matter most where they show.
            near_iris = cv2.dilate(view.iris, None) * in_frame
            weight[Map.PUPIL] = 2
            weight[Map.IRIS] = 0.6 + 2 * view.opening * in_frame
            weight[Map.OPENING] = 1.5 * near_iris * view.opening_known
            weight[Map.OCCLUDED] = 1.5 * view.iris * in_frame * view.occluded_known * (1 - 0.9 * view.pupil)
    for example in examples[:OTHERS_PER_BATCH]:
        crop, scene = negatives.draw(example)
        crops.append(crop)
        scenes.append(scene)
    inputs = torch.from_numpy(np.stack([standardised(crop) for crop in crops])[:, None])
    return inputs, torch.from_numpy(targets), torch.from_numpy(weights), torch.tensor(scenes)


if __name__ == "__main__":
    typer.run(main)
