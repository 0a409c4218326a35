from typing import Any

from ..gallery_options import FalseAcceptRate, GalleryFile, Json, NamedSource, Person, PlacedSource, Timeout, one_source
from ..pipeline_options import Config, Encoder, Method
from ..recognising import recognise
from ..source_options import with_source_options


@with_source_options()
def command(
    person: Person,
    gallery: GalleryFile,
    source: PlacedSource = None,
    named_source: NamedSource = None,
    as_json: Json = False,
    false_accept_rate: FalseAcceptRate = None,
    timeout: Timeout = None,
    method: Method = None,
    encoder: Encoder = None,
    config: Config = None,
    *,
    source_options: dict[str, Any],
) -> None:
    """Check that this is the eye of ID. The exit status is 0 only on a match."""
    identity = {"false_accept_rate": false_accept_rate, "timeout": timeout}
    options = {"source": source_options, "identity": identity, "pipeline": {"method": method, "encoder": encoder}}
    recognise(person, one_source(source, named_source), gallery, as_json, config, **options)
