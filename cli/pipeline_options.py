"""Options that the commands which process frames share. Their values are checked as settings."""

from typing import Annotated, get_args

import typer

from ..configs.pipeline import EncoderName, MethodName

Method = Annotated[str | None, typer.Option(metavar="NAME", help=f"How to segment: {', '.join(get_args(MethodName))}.")]
Encoder = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"How to make templates: {', '.join(get_args(EncoderName))}.")
]
Config = Annotated[str | None, typer.Option(metavar="PRESET_OR_FILE", help="Settings: a preset's name or a TOML file.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Worker processes.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace outputs that exist.")]
