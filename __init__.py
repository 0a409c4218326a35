"""Iris capture on a live stream."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import IrisgateError
    from .pipeline.process import encode, segment
    from .pipeline.stream.subscriber import Subscriber
    from .pipeline.templates.compare import compare
    from .sinks.gallery.gallery import Gallery

__version__ = "0.1.0"
__all__ = ["Gallery", "IrisgateError", "Subscriber", "compare", "encode", "segment"]

# ONNX Runtime otherwise keeps a device ID in the user's home and reports to Microsoft. It reads this as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that a program that only subscribes never pays for numba or onnxruntime.
_HOMES = {
    "segment": ".pipeline.process",
    "encode": ".pipeline.process",
    "compare": ".pipeline.templates.compare",
    "Subscriber": ".pipeline.stream.subscriber",
    "Gallery": ".sinks.gallery.gallery",
    "IrisgateError": ".errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'irisgate' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return value
