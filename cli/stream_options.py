"""Options that the commands with sockets share."""

from typing import Annotated

import typer

PANEL = "Security"

Key = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="This side's secret key, from `irisgate keys`.", rich_help_panel=PANEL),
]
Allow = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="A folder with the public keys of the allowed clients.", rich_help_panel=PANEL),
]
ServerKey = Annotated[
    str | None, typer.Option(metavar="FILE", help="The public key of the side that listens.", rich_help_panel=PANEL)
]
