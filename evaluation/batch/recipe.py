"""Everything besides the input that a result depends on."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from ...configs.settings import Settings

PIPELINE = Path(__file__).parents[2] / "pipeline"
MODEL_SUFFIXES = (".onnx", ".npz", ".json")


def make_recipe(settings: Settings) -> dict[str, Any]:
    sections = {"source": settings.source, "pipeline": settings.pipeline}
    chosen = {
        f"{section}.{name}": value
        for section, values in sections.items()
        for name, value in msgspec.json.decode(msgspec.json.encode(values)).items()
    }
    return {**_installed(), **chosen}


def differences(old: dict[str, Any], new: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} ({old.get(name)}, not {new.get(name)})"
        for name in sorted({*old, *new})
        if old.get(name) != new.get(name)
    )


@cache
def _installed() -> dict[str, str]:
    models = {
        f"model {path.relative_to(PIPELINE).as_posix()}": hashlib.sha256(path.read_bytes()).hexdigest()[:12]
        for path in PIPELINE.rglob("*")
        if path.suffix in MODEL_SUFFIXES
    }
    return {"release": version("irisgate"), **models}
