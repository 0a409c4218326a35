"""The network's layers. Channel counts are multiples of 16, the block that onnxruntime's fastest kernels work on."""

from torch import Tensor, nn
from torch.nn import functional

from irisgate.pipeline.segmentation.hybrid.network import Map, Scene


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class IrisNetwork(nn.Module):
    """A U-Net that does its work at half resolution and below, and unfolds the last step from its channels."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                _layer(1, 16, 4, 2),
                nn.Sequential(_layer(16, 32, stride=2), _layer(32, 32)),
                nn.Sequential(_layer(32, 48, stride=2), _layer(48, 48)),
                nn.Sequential(_layer(48, 64, stride=2), _layer(64, 64)),
                nn.Sequential(_layer(64, 80, stride=2), _layer(80, 80), _layer(80, 80)),
            ]
        )
        self.narrow = nn.ModuleList([_layer(80, 64, 1), _layer(64, 48, 1), _layer(48, 32, 1), _layer(32, 16, 1)])
        self.up = nn.ModuleList([_layer(64, 64), _layer(48, 48), _layer(32, 32), _layer(16, 16)])
        self.maps = nn.Conv2d(16, 4 * len(Map), 1)
        self.scene = nn.Linear(80, len(Scene))

    def forward(self, crop: Tensor) -> tuple[Tensor, Tensor]:
        skips = []
        for layer in self.down:
            skips.append(crop := layer(crop))
        features = skips.pop()
        scene = self.scene(features.mean((2, 3)))
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(functional.interpolate(narrow(features), scale_factor=2.0) + skips.pop())
        return functional.pixel_shuffle(self.maps(features), 2), scene


def screen_network() -> nn.Module:
    """Gives the logit that a small crop holds an eye."""
    layers = [_layer(1, 16, 4, 2), _layer(16, 32, stride=2), _layer(32, 48, stride=2), _layer(48, 48)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.2), nn.Linear(48 * 16, 1))
