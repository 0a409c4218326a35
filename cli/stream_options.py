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

Connect = Annotated[
    str, typer.Option(metavar="ENDPOINT", help="Where the run publishes, such as tcp://127.0.0.1:5555.")
]
Publish = Annotated[
    str | None, typer.Option(metavar="ENDPOINT", help="Publish on ZeroMQ: tcp://127.0.0.1:5555 or ipc://PATH.")
]
Port = Annotated[int | None, typer.Option(metavar="N", help="The display's port; otherwise any free one.")]
RecordMode = Annotated[
    str | None,
    typer.Option(metavar="all|accepted|results", help="Keep every frame, those with an eye, or no pixels at all."),
]
RecordMaxMb = Annotated[float | None, typer.Option(metavar="MB", help="Stop before the recording is larger.")]
LogJson = Annotated[bool, typer.Option("--log-json", help="Write standard error as one JSON object a line.")]
