import sys
from pathlib import Path
from typing import Annotated

import typer

from ..pipeline_options import Config, Encoder, Overwrite
from ..stream_options import Allow, Connect, Key, LogJson, Port, Publish, RecordMaxMb, RecordMode, ServerKey

command = typer.Typer(help="Run one sink on its own, before or after its publisher.", no_args_is_help=True)


@command.command()
def recorder(
    connect: Connect,
    out: Annotated[Path, typer.Option("--out", "--record", metavar="DIR", help="A new or empty folder.")],
    acknowledged: Annotated[bool, typer.Option("--acknowledged", help="Connect to `run --record-via`.")] = False,
    record_mode: RecordMode = None,
    record_max_mb: RecordMaxMb = None,
    config: Config = None,
    log_json: LogJson = False,
    key: Key = None,
    server_key: ServerKey = None,
) -> None:
    """Record a stream without loss of quality."""
    from ...capture.formats.outputs import refuse_used_folder
    from ...configs.settings import load_settings
    from ...sinks.recorder.routes import record_acknowledged, record_subscribed
    from ..run_log import log, logging_to_stderr

    with logging_to_stderr(log_json):
        options = {"record_mode": record_mode, "record_max_mb": record_max_mb, "key": key, "server_key": server_key}
        settings = load_settings(config, stream=options).stream
        refuse_used_folder(out)
        if acknowledged:
            frames = record_acknowledged(connect, out, settings, settings.stall_timeout)
        else:
            frames = record_subscribed(connect, out, settings, log.warning)
        log.info(f"recorded {frames:,} frames in {out}")


@command.command()
def display(
    connect: Connect,
    port: Port = None,
    config: Config = None,
    log_json: LogJson = False,
    key: Key = None,
    server_key: ServerKey = None,
) -> None:
    """Show a stream in the browser. From a terminal it stays up after the stream ends."""
    from ...configs.settings import load_settings
    from ...sinks.display.sink import run_display
    from ..run_log import logging_to_stderr

    with logging_to_stderr(log_json):
        settings = load_settings(config, stream={"key": key, "server_key": server_key}, pages={"port": port})
        run_display(
            connect, settings, linger=sys.stdin.isatty(), ready=lambda address: print(f"Display: {address}", flush=True)
        )


@command.command()
def encoder(
    connect: Connect,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A line of JSON a template; - for stdout.")] = None,
    publish: Publish = None,
    encoder: Encoder = None,
    config: Config = None,
    overwrite: Overwrite = False,
    log_json: LogJson = False,
    key: Key = None,
    server_key: ServerKey = None,
    allow: Allow = None,
) -> None:
    """Make templates from a stream's frames, and write or publish them."""
    from ...configs.settings import load_settings
    from ...errors import InputError
    from ...sinks.encoder import encode_stream
    from ..run_log import log, logging_to_stderr

    with logging_to_stderr(log_json):
        if not (out or publish):
            raise InputError("give --out FILE, --publish ENDPOINT, or both")
        keys = {"key": key, "server_key": server_key, "allow": allow}
        settings = load_settings(config, pipeline={"encoder": encoder}, stream=keys)
        log.info(f"made {encode_stream(connect, settings, out, overwrite, publish, log.warning):,} templates")
