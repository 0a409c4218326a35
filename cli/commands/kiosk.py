import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import InputError
from ..gallery_options import FalseAcceptRate, GalleryFile, IsoForm, NamedSource, PlacedSource, Timeout, one_source
from ..pipeline_options import Config, Encoder, Method, Workers
from ..run_log import log, logging_to_stderr
from ..source_options import with_source_options
from ..stream_options import Key, LogJson, ServerKey

ENDLESS = 10**9  # passes of a clip


@with_source_options()
def command(
    gallery_file: GalleryFile,
    source: PlacedSource = None,
    named_source: NamedSource = None,
    port: Annotated[int | None, typer.Option(help="Of the two screens. Default: any free one.")] = None,
    matcher: Annotated[str | None, typer.Option(metavar="ENDPOINT", help="Send changes to this matcher.")] = None,
    iso: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each eye's best frame as an ISO record.")
    ] = None,
    iso_form: IsoForm = None,
    timeout: Timeout = None,
    false_accept_rate: FalseAcceptRate = None,
    method: Method = None,
    encoder: Encoder = None,
    workers: Workers = None,
    config: Config = None,
    key: Key = None,
    server_key: ServerKey = None,
    log_json: LogJson = False,
    *,
    source_options: dict[str, Any],
) -> None:
    """Enroll and identify in the browser, with a screen for the person and one for the operator."""
    import asyncio

    from ...capture.sources.opening import is_device
    from ...configs.settings import load_settings
    from ...pipeline.stream.warming import announce_compiling

    spec = one_source(source, named_source)
    if not is_device(spec):  # a clip stands in for a camera
        source_options |= {"realtime": True, "loop": source_options["loop"] or ENDLESS}
    settings = load_settings(
        config or "kiosk",
        source=source_options,
        identity={"false_accept_rate": false_accept_rate, "timeout": timeout, "iso_form": iso_form},
        pipeline={"method": method, "encoder": encoder},
        stream={"workers": workers, "key": key, "server_key": server_key},
        pages={"port": port},
    )
    if iso and iso.exists() and not iso.is_dir():
        raise InputError(f"{iso} is not a folder")

    with logging_to_stderr(log_json), announce_compiling(log.info):
        from ...sinks.enrollment.attempts import suited_to
        from ...sinks.gallery.gallery import Gallery
        from ...sinks.kiosk.registry import Registry
        from ...sinks.kiosk.server import Kiosk

        with Gallery(gallery_file, settings.identity.false_accept_rate, draft=True) as gallery:
            settings = suited_to(gallery, settings)
            gallery.load()
            with closing(Registry(gallery, settings, matcher, iso)) as registry:
                kiosk = Kiosk(spec, registry, settings)
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, lambda *_: kiosk.stop())
                asyncio.run(kiosk.serve(lambda role, address: print(f"{role}: {address}", flush=True)))
