import json
import signal
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import InputError
from ..gallery_options import FalseAcceptRate, GalleryFile
from ..pipeline_options import Config, Overwrite
from ..run_log import log, logging_to_stderr
from ..stream_options import Allow, Key, LogJson, ServerKey

Listen = Annotated[
    str | None,
    typer.Option("--listen", "--bind", metavar="ENDPOINT", help="For requests. Default: a socket beside the gallery."),
]
Streams = Annotated[
    list[str] | None, typer.Option(metavar="ENDPOINT", help="A stream whose eyes to identify; repeat it for more.")
]


def command(
    gallery_file: GalleryFile,
    listen: Listen = None,
    connect: Streams = None,
    jsonl: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For the streams' decisions. Default: stdout.")
    ] = None,
    until_end: Annotated[bool, typer.Option("--until-end", help="Stop when every stream has ended.")] = False,
    false_accept_rate: FalseAcceptRate = None,
    config: Config = None,
    overwrite: Overwrite = False,
    key: Key = None,
    allow: Allow = None,
    server_key: ServerKey = None,
    log_json: LogJson = False,
) -> None:
    """Hold a gallery in memory, answer requests over ZeroMQ, and identify the eyes in streams."""
    from ...capture.formats.line_file import STANDARD_OUTPUT
    from ...capture.formats.outputs import OWNER_FOLDER, open_output
    from ...configs.settings import load_settings
    from ...pipeline.stream.warming import announce_compiling

    stream = {"key": key, "allow": allow, "server_key": server_key}
    settings = load_settings(config, identity={"false_accept_rate": false_accept_rate}, stream=stream)
    if until_end and not connect:
        raise InputError("--until-end needs a stream; give --connect")
    if jsonl and jsonl.resolve() == gallery_file.resolve():
        raise InputError(f"{jsonl} is the gallery; give --jsonl another name")
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with logging_to_stderr(log_json), ExitStack() as stack, announce_compiling(log.info), suppress(KeyboardInterrupt):
        from ...sinks.gallery.gallery import Gallery
        from ...sinks.matcher.service import Matcher, default_endpoint

        def report(decision: dict[str, Any]) -> None:
            output.write(json.dumps(decision).encode() + b"\n")
            output.flush()

        gallery = stack.enter_context(Gallery(gallery_file, settings.identity.false_accept_rate, draft=True))
        if not listen:  # its socket lies beside the gallery
            gallery_file.parent.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
        matcher = Matcher(gallery, settings, listen or default_endpoint(gallery_file), connect or [], report)
        stack.enter_context(closing(matcher))
        output = sys.stdout.buffer
        if jsonl and jsonl not in STANDARD_OUTPUT:
            output = stack.enter_context(open_output(jsonl, overwrite))
        gallery.keep()
        log.info(f"matcher with {matcher.templates:,} templates listening on {matcher.endpoint}")
        matcher.serve(until_end)
