import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import InputError
from ..pipeline_options import Config, Encoder, Method, Overwrite, Workers
from ..source_options import PICTURE_OPTIONS, with_source_options
from ..work_progress import say, show_progress

PAGE, FIGURES = "index.html", "figures.json"


@with_source_options(*PICTURE_OPTIONS)
def command(
    images: Annotated[Path, typer.Argument(metavar="IMAGES", help="A folder with one folder for each eye.")],
    masks: Annotated[Path | None, typer.Option(metavar="DIR", help="True masks, named like the images.")] = None,
    scores: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every pair as CSV: a,b,score.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a page of charts and worst cases.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as one JSON object.")] = False,
    method: Method = None,
    encoder: Encoder = None,
    config: Config = None,
    workers: Workers = None,
    overwrite: Overwrite = False,
    *,
    source_options: dict[str, Any],
) -> None:
    """Measure match errors over all pairs of images, and mask errors against labels."""
    from ...capture.formats.outputs import open_output, refuse_existing
    from ...configs.settings import load_settings
    from ...evaluation.evaluating import evaluate
    from ...evaluation.report import render_report
    from ...evaluation.summary import caveats, sections
    from ...pipeline.result import Reason

    settings = load_settings(
        config, source=source_options, pipeline={"method": method, "encoder": encoder}, stream={"workers": workers}
    )
    if report and report.is_file():
        raise InputError(f"{report} is a file; --report takes a folder")
    if report and not overwrite:
        refuse_existing(report / PAGE)
        refuse_existing(report / FIGURES)
    evaluation = evaluate(images, settings, masks=masks, scores=scores, overwrite=overwrite, progress=show_progress)
    figures = evaluation.figures

    for each in evaluation.acquired:
        if each.detail:
            say(f"{each.sample.image}: {each.detail}")
    if figures["reasons"].get(Reason.UNREADABLE) == figures["images"]:
        raise typer.Exit(InputError.exit_status)
    if report:  # before printing, which ends the command if nothing reads it
        for name, content in ((PAGE, render_report(evaluation, settings)), (FIGURES, json.dumps(figures).encode())):
            with open_output(report / name, overwrite) as file:
                file.write(content)
    if as_json:
        print(json.dumps(figures))
    else:
        print(f"Method {figures['method']}, encoder {figures['encoder']}")
        for heading, rows in sections(figures).items():
            print(f"\n{heading}", *(f"  {name:<22}{value:>14}" for name, value in rows.items()), sep="\n", flush=True)
    for caveat in caveats(figures):
        say(caveat)
    if report:
        say(f"report in {report / PAGE}")
    if Reason.WORKER_CRASHED in figures["reasons"]:
        raise typer.Exit(1)
