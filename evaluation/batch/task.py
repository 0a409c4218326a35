"""What a worker does, here or on a cluster: files in, drafts of their results out."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...capture.formats.line_file import LineFile
from ...capture.sources.names import source_name
from ...capture.sources.opening import open_source
from ...configs.settings import Settings
from ...errors import InputError, IrisgateError
from ...pipeline.result import Reason, Result
from ..stills import failed_result, process_pictures
from .archive import Entry
from .recipe import differences, make_recipe


class Job(NamedTuple):
    root: Path  # absolute, as is `drafts`
    drafts: Path
    settings: Settings
    recipe: dict[str, Any]


class Tally(NamedTuple):
    frames: int
    with_eye: int
    problem: str | None  # why the file, or the rest of it, could not be read


class Draft(NamedTuple):
    """Each attempt writes a file of its own, so a task that runs twice harms nothing."""

    entry: Entry
    path: Path
    tally: Tally


def run_task(job: Job, entries: Sequence[Entry]) -> list[Draft]:
    if changed := differences(make_recipe(job.settings), job.recipe):
        raise IrisgateError(f"a worker's irisgate differs from this one in {changed}; install the same everywhere")
    for folder in (job.root, job.drafts):
        if not folder.is_dir():
            raise IrisgateError(
                f"a worker cannot see {folder}; workers need the input and the output at the same paths"
            )
    return [write_draft(job, entry, _results(job.root / entry.name, entry, job.settings)) for entry in entries]


def write_draft(job: Job, entry: Entry, results: Iterable[Result]) -> Draft:
    path, name = job.drafts / uuid.uuid4().hex, "/".join(source_name(Path(part)) for part in entry.name.parts)
    frames, with_eye, problem = 0, 0, None
    with closing(LineFile(path)) as file:
        for result in results:
            file.add_json(_with_templates(replace(result, source=name)))
            file.flush()
            frames, with_eye, problem = frames + 1, with_eye + bool(result.eyes), result.detail or problem
    return Draft(entry, path, Tally(frames, with_eye, problem))


def _results(path: Path, entry: Entry, settings: Settings) -> Iterator[Result]:
    if not entry.is_clip:
        yield from (result for _, result in process_pictures(path, settings))
        return
    from ...pipeline.gate.tracking import Gate  # these load numba and onnxruntime, which only workers need
    from ...pipeline.process import process

    gate, number, time = Gate(settings.pipeline), -1, 0.0
    try:
        for frame in open_source(str(path), settings.source).frames:
            number, time = frame.number, frame.time
            yield process(frame, settings.pipeline, None if frame.fault else gate.check(frame))
    except InputError as error:
        # A last line says so, or a cut-off video's results would pass for complete.
        cause = str(error).replace(source_name(path), source_name(Path(path.name)))
        yield replace(failed_result(path, Reason.UNREADABLE, cause, number + 1), time=time)


def _with_templates(result: Result) -> dict[str, Any]:
    fields = result.to_map()
    for eye, template in zip(fields["eyes"], result.templates, strict=False):
        eye["template"] = {
            "version": template.version,
            "code": template.code.tobytes(),
            "mask": template.mask.tobytes(),
        }
    return fields
