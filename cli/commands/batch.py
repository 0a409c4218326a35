from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import IrisgateError
from ..pipeline_options import Config, Encoder, Method, Overwrite, Workers
from ..source_options import PICTURE_OPTIONS, with_source_options
from ..work_progress import SLOW_START, say, show_progress

NO_WORKERS = "no file is finished yet; if the cluster has no workers, this waits for one"


@with_source_options(*PICTURE_OPTIONS)
def command(
    tree: Annotated[Path, typer.Argument(metavar="TREE", help="A folder of videos, recordings and images.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the same tree of results goes.")],
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")] = None,
    method: Method = None,
    encoder: Encoder = "none",
    config: Config = None,
    workers: Workers = None,
    overwrite: Overwrite = False,
    *,
    source_options: dict[str, Any],
) -> None:
    """Process a whole archive, here or on a cluster. Run it again to resume."""
    from ...configs.settings import load_settings
    from ...evaluation.batch.running import Batch

    pipeline = {"method": method, "encoder": encoder}
    settings = load_settings(config, source=source_options, pipeline=pipeline, stream={"workers": workers})
    with closing(Batch(tree, out, settings, overwrite)) as batch, closing(batch.run(scheduler)) as files:
        before = len(batch.finished)
        for _ in show_progress(files, len(batch.waiting), "Files", NO_WORKERS if scheduler else SLOW_START):
            pass

    tallies = batch.finished
    troubled = sorted(entry for entry, tally in tallies.items() if tally.problem)
    for entry in troubled:
        say(f"{entry.name}: {tallies[entry].problem}")
    with_eye, frames = sum(each.with_eye for each in tallies.values()), sum(each.frames for each in tallies.values())
    say(f"{len(tallies):,} files, {before:,} of them done before; an eye in {with_eye:,} of {frames:,} frames")
    if incomplete := {*batch.crashed, *(entry for entry in troubled if entry.is_clip)}:
        raise IrisgateError(f"the results of {len(incomplete):,} of the files are incomplete")
