from pathlib import Path
from typing import Annotated, Any

import typer

from ..pipeline_options import Config, Encoder, Method, Overwrite, Workers
from ..source_options import SourceArgument, with_source_options
from ..stream_options import Allow, Key, LogJson, Port, Publish, RecordMaxMb, RecordMode


@with_source_options()
def command(
    source: SourceArgument,
    jsonl: Annotated[Path | None, typer.Option(metavar="FILE", help="A line of JSON a frame; - for stdout.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="A row an eye, or a frame without one.")] = None,
    templates: Annotated[Path | None, typer.Option(metavar="FILE", help="A line of JSON a template.")] = None,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="Record into a new or empty folder.")] = None,
    record_mode: RecordMode = None,
    record_max_mb: RecordMaxMb = None,
    record_via: Annotated[
        str | None, typer.Option(metavar="ENDPOINT", help="Wait here for `sink recorder --acknowledged`.")
    ] = None,
    display: Annotated[bool, typer.Option("--display", help="Serve a live page for the browser.")] = False,
    port: Port = None,
    publish: Publish = None,
    wait_for: Annotated[
        int, typer.Option(metavar="N", min=0, help="Start once N subscribers are there; on a file they miss nothing.")
    ] = 0,
    workers: Workers = None,
    method: Method = None,
    encoder: Encoder = None,
    config: Config = None,
    overwrite: Overwrite = False,
    metrics: Annotated[
        int | None, typer.Option(metavar="PORT", min=1, max=65535, help="Serve Prometheus metrics on loopback.")
    ] = None,
    log_json: LogJson = False,
    key: Key = None,
    allow: Allow = None,
    *,
    source_options: dict[str, Any],
) -> None:
    """Find, measure and encode the eyes in every frame of a source."""
    from ...configs.settings import load_settings
    from ..run_log import logging_to_stderr
    from ..run_session import Outputs, recorded_pipeline, run_session

    with logging_to_stderr(log_json):
        chosen = {name: value for name, value in (("method", method), ("encoder", encoder)) if value is not None}
        settings = load_settings(
            config,
            source=source_options,
            pipeline=(recorded_pipeline(source) if config in (None, "replay") else {}) | chosen,
            stream={
                "workers": workers,
                "record_mode": record_mode,
                "record_max_mb": record_max_mb,
                "key": key,
                "allow": allow,
            },
            pages={"port": port},
        )
        outputs = Outputs(
            jsonl, csv, templates, record, record_via, display, publish, wait_for, metrics, overwrite, log_json
        )
        status = run_session(source, settings, outputs)
    raise typer.Exit(status)
