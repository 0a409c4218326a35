from pathlib import Path
from typing import Annotated

import typer


def command(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="Writes NAME.key and NAME.key_secret.")],
) -> None:
    """Make a key pair for one side of an encrypted connection between machines."""
    from ...errors import InputError
    from ...pipeline.stream.keys import write_keys

    if name.is_dir():
        raise InputError(f"{name} is a folder; give a name in it, such as {name / 'server'}")
    public, secret = write_keys(name)
    print(f"{public}: the public key; give it to the other side")
    print(f"{secret}: the secret key; it stays here, for --key")
