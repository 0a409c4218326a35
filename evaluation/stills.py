"""One image file through the pipeline."""

from collections.abc import Iterator
from pathlib import Path

from ..capture.frame import Frame
from ..capture.sources.images import read_pictures
from ..capture.sources.names import source_name
from ..configs.settings import Settings
from ..pipeline.result import Reason, Result


def process_pictures(path: Path, settings: Settings) -> Iterator[tuple[Frame, Result]]:
    """At least one: a TIFF may have more pages, and an ISO record more eyes."""
    from ..pipeline.process import process  # loads numba and onnxruntime, which only workers need

    for frame in read_pictures(path, settings.source):
        yield frame, process(frame, settings.pipeline)


def process_still(path: Path, settings: Settings) -> tuple[Frame, Result]:
    return next(process_pictures(path, settings))


def failed_result(path: Path, reason: Reason, cause: str, number: int = 0) -> Result:
    return Result(source_name(path), number, 0.0, "none", 0, 0, reason, cause)
