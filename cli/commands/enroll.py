from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ...errors import IrisgateError
from ..gallery_options import FalseAcceptRate, GalleryFile, IsoForm, Person, Replace, Timeout
from ..pipeline_options import Config, Encoder, Method, Overwrite
from ..source_options import SOURCE_HELP, with_source_options
from ..work_progress import say

Eye = Annotated[
    Literal["left", "right"] | None,
    typer.Option(case_sensitive=False, help="The person's own side. Without it, a picture of two eyes enrolls both."),
]


@with_source_options()
def command(
    person: Person,
    source: Annotated[str, typer.Option("--source", metavar="SOURCE", help=SOURCE_HELP, show_default=False)],
    gallery_file: GalleryFile,
    eye: Eye = None,
    replace: Replace = False,
    iso: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the best frame as an ISO record.")
    ] = None,
    iso_form: IsoForm = None,
    overwrite: Overwrite = False,
    timeout: Timeout = None,
    false_accept_rate: FalseAcceptRate = None,
    method: Method = None,
    encoder: Encoder = None,
    config: Config = None,
    *,
    source_options: dict[str, Any],
) -> None:
    """Enroll an eye under ID. The exit status is 0 only if it was stored."""
    from ...configs.settings import load_settings
    from ...pipeline.stream.warming import announce_compiling
    from ...sinks.gallery.entries import checked_id

    person = checked_id(person)
    identity = {"false_accept_rate": false_accept_rate, "timeout": timeout, "iso_form": iso_form}
    settings = load_settings(
        config, source=source_options, identity=identity, pipeline={"method": method, "encoder": encoder}
    )
    with announce_compiling(say):
        from ...sinks.enrollment.attempts import suited_to, viewing
        from ...sinks.enrollment.enrollment import Enrollment
        from ...sinks.enrollment.iso_records import record_paths, write_record
        from ...sinks.gallery.admission import Refused
        from ...sinks.gallery.gallery import Gallery

        try:
            with Gallery(gallery_file, settings.identity.false_accept_rate, draft=True) as gallery:
                settings = suited_to(gallery, settings)
                with viewing(source, settings, say) as view:
                    captures = view.run(Enrollment(settings, eye, view.orientation))
                paths = record_paths(iso, captures, overwrite, gallery_file) if iso else []
                gallery.keep()
                gallery.enroll_eyes(person, [capture.entry for capture in captures], replace=replace)
        except Refused as refusal:
            hint = " (--replace)" if refusal.reason == "already_enrolled" else ""
            raise IrisgateError(f"nothing stored ({refusal.reason}): {refusal}{hint}") from refusal

    for capture, path in zip(captures, paths, strict=False):  # before printing, which ends this if nothing reads it
        write_record(path, capture, settings.identity.iso_form, overwrite)
    for entry, best, frames in captures:
        count = f"{frames} frame{'s' * (frames > 1)}"
        print(f"enrolled {person}: {entry.side or 'one'} eye, from {count}, quality {best.merit:.0f}")
