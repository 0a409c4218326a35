"""The table of segmentation methods.

A method is a module with one function, `segment(grey, detection) -> Segmentation | Reason`.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple

import numpy as np

from ...configs.pipeline import MethodName
from ..eye import Segmentation
from ..gate.verdict import Detection
from ..result import Reason


class Method(NamedTuple):
    module: str
    finds_eye: bool = False  # on a still image it gets None for the detection, and searches by itself


METHODS: dict[MethodName, Method] = {
    "hybrid": Method(".hybrid.method"),
    "pull-push": Method(".pull_push.method"),
    "contour-segments": Method(".contour_segments.method", finds_eye=True),
    "roi-clustering": Method(".roi_clustering.method", finds_eye=True),
    "agents": Method(".agents.method", finds_eye=True),
    "daugman": Method(".daugman.method"),
    "wildes": Method(".wildes.method"),
}


@cache
def load_method(name: MethodName) -> Callable[[np.ndarray, Detection | None], Segmentation | Reason]:
    return import_module(METHODS[name].module, __package__).segment
