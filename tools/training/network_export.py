"""Trained networks to ONNX files. The U-Net goes in 8 bits, rearranged for onnxruntime's fastest integer kernels.

Those keep a pixel's channels together and want at least four of them. Its own enlarging and unfolding cost as much as
the convolutions, so each is rewritten as a reshape of that layout, which is free.
"""

import copy
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from irisgate.pipeline.segmentation.hybrid.network import CROP_SIZE, Map

from .network_branch import map_only_eyes
from .network_model import IrisNetwork

LARGEST_LOGIT = 12.75  # beyond this nothing is in doubt, and the steps come to a tenth


def export(network: nn.Module, size: int, outputs: list[str], path: Path) -> None:
    network = network.to(memory_format=torch.contiguous_format).eval()
    # The older exporter writes no stack traces, and so no local paths, into the file.
    torch.onnx.export(
        network, (torch.zeros(1, 1, size, size),), path, input_names=["crop"], output_names=outputs, dynamo=False
    )


def export_in_8_bits(network: IrisNetwork, crops: Iterable[np.ndarray], path: Path) -> None:
    """`crops` are standardised inputs, from which the range of each layer is taken."""
    with tempfile.TemporaryDirectory() as folder:
        export(Rearranged(network), CROP_SIZE, ["maps", "chances"], exact := Path(folder, "exact.onnx"))
        limits = [{"rmin": np.float32(-LARGEST_LOGIT), "rmax": np.float32(LARGEST_LOGIT)}]
        quantize_static(
            exact,
            path,
            _Crops(crops),
            QuantFormat.QDQ,
            ["Conv", "Relu", "Add", "Reshape", "Transpose"],
            per_channel=True,
            reduce_range=True,  # or sums overflow on processors without VNNI
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
            extra_options={"TensorQuantOverrides": {"/maps/Conv_output_0": limits}},
        )
    model = onnx.load(path)
    map_only_eyes(model.graph)
    onnx.save(model, path)


class Rearranged(nn.Module):
    """Computes just what the `IrisNetwork` does, but gives maps as (rows, columns, Map), and the scenes' chances."""

    def __init__(self, network: IrisNetwork) -> None:
        super().__init__()
        network = copy.deepcopy(network).to(memory_format=torch.contiguous_format).eval().requires_grad_(False)
        self.first = _four_pixels_at_a_time(_fused(network.down[0]))
        self.down, self.up, self.scene = network.down[1:], network.up, network.scene
        # Each output twice over is the picture enlarged sideways.
        self.narrow = nn.ModuleList(
            _with_outputs(_fused(layer), torch.arange(layer[0].out_channels).repeat(2)) for layer in network.narrow
        )
        self.maps = _with_outputs(network.maps, torch.arange(4 * len(Map)).reshape(len(Map), 4).T.flatten())

    def forward(self, crop: Tensor) -> tuple[Tensor, Tensor]:
        half = CROP_SIZE // 2
        features = self.first(_as_channels(crop, CROP_SIZE, CROP_SIZE // 4)).relu()
        skips = [_as_channels(_as_pixels(features), half, half)]
        for layer in self.down:
            skips.append(layer(skips[-1]))
        features = skips.pop()
        chances = self.scene(features.mean((2, 3))).softmax(1)
        for level, (narrow, up) in enumerate(zip(self.narrow, self.up, strict=True)):
            rows = half >> (len(self.up) - level)
            joined = _as_pixels(skips.pop()).reshape(rows, 2, -1) + _as_pixels(narrow(features).relu()).reshape(
                rows, 1, -1
            )
            features = up(_as_channels(joined, 2 * rows, 2 * rows))
        blocks = _as_pixels(self.maps(features)).reshape(half, half, 2, -1)
        return blocks.transpose(1, 2).reshape(CROP_SIZE, CROP_SIZE, len(Map)), chances


def _as_pixels(features: Tensor) -> Tensor:
    return features.permute(0, 2, 3, 1)


def _as_channels(pixels: Tensor, rows: int, columns: int) -> Tensor:
    return pixels.reshape(1, rows, columns, -1).permute(0, 3, 1, 2)


def _fused(layer: nn.Sequential) -> nn.Conv2d:
    return fuse_conv_bn_eval(layer[0], layer[1])


def _with_outputs(convolution: nn.Conv2d, outputs: Tensor) -> nn.Conv2d:
    chosen = nn.Conv2d(convolution.in_channels, len(outputs), 1)
    chosen.load_state_dict({name: values[outputs] for name, values in convolution.state_dict().items()})
    return chosen


def _four_pixels_at_a_time(convolution: nn.Conv2d) -> nn.Conv2d:
    """The first layer, taking four pixels of a row as its channels and giving two pixels' features at once."""
    outputs = convolution.out_channels
    taps = torch.zeros(2, outputs, 4, 12)
    taps[0, ..., 3:7] = taps[1, ..., 5:9] = convolution.weight[:, 0]
    wide = nn.Conv2d(4, 2 * outputs, (4, 3), (2, 1), 1)
    weight = taps.reshape(2 * outputs, 4, 3, 4).permute(0, 3, 1, 2)
    wide.load_state_dict({"weight": weight, "bias": convolution.bias.repeat(2)})
    return wide


class _Crops(CalibrationDataReader):
    def __init__(self, crops: Iterable[np.ndarray]) -> None:
        self._inputs = ({"crop": crop[None, None]} for crop in crops)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)
