from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import InputError, IrisgateError
from ..pipeline_options import Config, Method, Overwrite, Workers
from ..source_options import PICTURE_OPTIONS, with_source_options
from ..work_progress import say, show_progress


@with_source_options(*PICTURE_OPTIONS)
def command(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Images, ISO records, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results.jsonl and masks/ go.")],
    overlays: Annotated[bool, typer.Option("--overlays", help="Also draw each result, in overlays/.")] = False,
    method: Method = None,
    config: Config = None,
    workers: Workers = None,
    overwrite: Overwrite = False,
    *,
    source_options: dict[str, Any],
) -> None:
    """Find the eyes in still images, and write a result and a mask for each."""
    from ...capture.pixels import COLOUR_WARNING
    from ...configs.settings import load_settings
    from ...evaluation.segmenting import RESULTS, find_stills, segment_stills
    from ...pipeline.result import Reason

    settings = load_settings(
        config, source=source_options, pipeline={"method": method, "encoder": "none"}, stream={"workers": workers}
    )
    stills = find_stills(paths, out)
    reasons: Counter[str | None] = Counter()
    colour = False
    steps = segment_stills(stills, out, settings, overlays, overwrite)
    try:
        for done in show_progress(steps, len(stills), "Segmenting"):
            colour |= done.colour
            for result in done.results:
                reasons[result["reason"]] += 1
                if result["detail"]:
                    say(f"{result['source']}: {result['detail']}")
    except KeyboardInterrupt:
        say(f"stopped after {reasons.total():,} of {len(stills):,} images; --overwrite starts again")
        raise

    if reasons.keys() == {Reason.UNREADABLE}:
        raise typer.Exit(InputError.exit_status)
    if colour:
        say(COLOUR_WARNING)
    rejected = "".join(f", {count:,} {reason}" for reason, count in reasons.most_common() if reason)
    say(f"an eye in {reasons[None]:,} of {reasons.total():,} images{rejected}; results in {out / RESULTS}")
    if reasons[Reason.WORKER_CRASHED]:
        raise typer.Exit(IrisgateError.exit_status)
