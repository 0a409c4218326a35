"""Train the two networks that move an agent towards the pupil's centre. Needs the `train` extra.

python -m tools.training.agent_networks DATA
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
import typer

from irisgate.pipeline.segmentation.agents.agent import DEGREE, LAYERS, NETWORKS_FILE, UNIT, observe
from irisgate.pipeline.segmentation.agents.method import enhance

from .varied_eyes import varied_eyes

STARTS = 60  # in each image
FARTHEST = 1.6  # pupil radii from the centre; half of the starts are within a quarter of this
STEPS, BATCH, LEARNING_RATE = 5000, 256, 0.03


def main(data: Path, images: int = 500, seed: int = 0, out: Path = NETWORKS_FILE) -> None:
    random, polynomials, moves = np.random.default_rng(seed), [], []
    for eye in varied_eyes(data, images, random):
        _, levels = enhance(eye.grey)
        offsets = FARTHEST * eye.pupil.radius * random.random(STARTS) ** 2 * np.exp(2j * np.pi * random.random(STARTS))
        for offset in offsets.tolist():
            if (polynomial := observe(levels, eye.pupil.x - offset.real, eye.pupil.y - offset.imag)) is not None:
                polynomials.append(polynomial)
                moves.append((offset.real / UNIT, offset.imag / UNIT))
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    np.savez(out, **train(torch.tensor(np.array(polynomials)).float(), torch.tensor(moves)))


def train(polynomials: torch.Tensor, moves: torch.Tensor) -> dict[str, np.ndarray]:
    """Back-propagation of the absolute error, so that a misread boundary does not pull the fit."""
    layers = [
        (
            (torch.randn(2, inputs, outputs) / inputs**0.5).requires_grad_(),
            torch.zeros(2, 1, outputs, requires_grad=True),
        )
        for inputs, outputs in pairwise((DEGREE + 1, *LAYERS))
    ]

    def errors(rows: torch.Tensor | slice) -> torch.Tensor:
        signals = polynomials[rows]
        for layer, (weights, biases) in enumerate(layers):
            signals = (signals.sigmoid() if layer else signals) @ weights + biases
        return (signals[..., 0].T - moves[rows]).abs()

    optimiser = torch.optim.Adam([tensor for layer in layers for tensor in layer], LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        optimiser.zero_grad()
        errors(torch.randint(len(moves), (BATCH,))).mean().backward()
        optimiser.step()
        schedule.step()
    print(f"{len(moves)} moves; median error {errors(slice(None)).norm(dim=1).median() * UNIT:.2f} pixels")
    return {
        f"{name}_{index}": tensor.detach().numpy()
        for index, layer in enumerate(layers)
        for name, tensor in zip(("weights", "biases"), layer, strict=True)
    }


if __name__ == "__main__":
    typer.run(main)
