"""The table of encoders. An encoder is a module with one function, `encode(grey, eye) -> Template`."""

from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from ...configs.pipeline import EncoderName
from ...errors import InputError
from ..eye import Segmentation
from .template import Template

VERSIONS: dict[EncoderName, str] = {"gabor": "gabor-1", "ordinal": "ordinal-1", "open-iris": "open-iris-v0.1"}
ENCODER_OF_VERSION: dict[str, EncoderName] = {version: name for name, version in VERSIONS.items()}


def make_template(grey: np.ndarray, eye: Segmentation, encoder: EncoderName) -> Template:
    if encoder not in VERSIONS:
        raise InputError(f"the encoder {encoder!r} makes no templates; choose one of {', '.join(VERSIONS)}")
    return _module(encoder).encode(grey, eye)


@cache
def _module(encoder: EncoderName) -> ModuleType:
    return import_module(f".{encoder.replace('-', '_')}", __package__)
