from typing import Any

from ..gallery_options import FalseAcceptRate, GalleryFile, Json, Timeout
from ..pipeline_options import Config, Encoder, Method
from ..recognising import recognise
from ..source_options import SourceArgument, with_source_options


@with_source_options()
def command(
    source: SourceArgument,
    gallery: GalleryFile,
    as_json: Json = False,
    false_accept_rate: FalseAcceptRate = None,
    timeout: Timeout = None,
    method: Method = None,
    encoder: Encoder = None,
    config: Config = None,
    *,
    source_options: dict[str, Any],
) -> None:
    """Find whose eye this is. The exit status is 0 only on a match."""
    identity = {"false_accept_rate": false_accept_rate, "timeout": timeout}
    pipeline = {"method": method, "encoder": encoder}
    recognise(None, source, gallery, as_json, config, source=source_options, identity=identity, pipeline=pipeline)
