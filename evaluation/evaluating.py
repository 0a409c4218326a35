"""`irisgate evaluate`: a folder for each eye in, error rates out."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..capture.formats.outputs import open_output, refuse_existing
from ..capture.sources.images import list_images
from ..configs.settings import Settings
from ..errors import InputError
from ..pipeline.stream.processes import usable_cores
from .acquisition import Acquired, Sample, acquire_all, acquisition_figures, mask_figures
from .mask_errors import find_labels
from .match_errors import match_errors
from .pairs import Pairs, score_rows, tally_pairs, write_scores

Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]  # (steps, how many, what they do) to the same steps


@dataclass(frozen=True)
class Evaluation:
    root: Path
    figures: dict[str, Any]
    acquired: list[Acquired]
    pairs: Pairs


def evaluate(
    root: Path,
    settings: Settings,
    *,
    masks: Path | None = None,
    scores: Path | None = None,
    overwrite: bool = False,
    progress: Progress = lambda steps, *_: steps,
) -> Evaluation:
    for folder in filter(None, (root, masks)):
        if not folder.is_dir():
            raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    images = _images_apart_from(root, masks)
    labels, left_over = find_labels(masks, images, root) if masks else ([None] * len(images), 0)
    if scores and settings.pipeline.encoder == "none":
        raise InputError("--scores needs templates, and the encoder is none")
    if scores and not overwrite:
        refuse_existing(scores)

    samples = [Sample(image, label) for image, label in zip(images, labels, strict=True)]
    acquired = list(progress(acquire_all(samples, settings), len(samples), "Segmenting"))
    figures: dict[str, Any] = {"method": settings.pipeline.method, "encoder": settings.pipeline.encoder}
    figures |= acquisition_figures(acquired)

    pairs = Pairs()
    if settings.pipeline.encoder != "none":
        with ExitStack() as files:
            rows = score_rows([each.template for each in acquired], settings.stream.workers or usable_cores())
            if scores:
                rows = write_scores(rows, images, files.enter_context(open_output(scores, overwrite)))
            pairs = tally_pairs(progress(rows, len(images), "Comparing"), images)
        figures |= match_errors(pairs.genuine, pairs.impostor)
    if masks:
        figures |= {**mask_figures(acquired), "masks_without_image": left_over}
    return Evaluation(root, figures, acquired, pairs)


def _images_apart_from(root: Path, masks: Path | None) -> list[Path]:
    images = list_images(root, recursive=True)
    if masks and masks.resolve().is_relative_to(root.resolve()):
        inner = root / masks.resolve().relative_to(root.resolve())
        images = [image for image in images if not image.is_relative_to(inner)]
    if not images:
        raise InputError(f"no images in {root}")
    return images
