"""Options that the commands with a gallery share."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .source_options import SOURCE_HELP

Person = Annotated[str, typer.Argument(metavar="ID", help="The person's ID, in any script.", show_default=False)]
GalleryFile = Annotated[Path, typer.Option("--gallery", metavar="FILE", help="The gallery's file.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Replace = Annotated[bool, typer.Option("--replace", help="Replace an eye that the ID already has.")]
FalseAcceptRate = Annotated[
    float | None,
    typer.Option("--false-accept-rate", "--far", metavar="RATE", help="Allowed for one attempt. Default: 1e-4."),
]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="Give up an attempt after this. Default: 20.")]
IsoForm = Annotated[
    str | None, typer.Option(metavar="FORM", help="Of ISO records: vga (default), cropped, masked, mosip, mosip-auth.")
]
PlacedSource = Annotated[str | None, typer.Argument(metavar="SOURCE", help=SOURCE_HELP, show_default=False)]
NamedSource = Annotated[str | None, typer.Option("--source", metavar="SOURCE", help="The same, as `enroll` takes it.")]


def one_source(placed: str | None, named: str | None) -> str:
    if (placed is None) == (named is None):
        raise InputError("give one SOURCE, as an argument or with --source")
    return placed or named or ""
