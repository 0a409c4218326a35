"""`irisgate cameras`."""

import json
from typing import Annotated, Any

import typer

from ...errors import InputError


def command(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False) -> None:
    """List the attached cameras, each with the SOURCE that opens it."""
    from ...capture.sources.camera import list_cameras

    cameras = list_cameras()
    try:
        from ...capture.sources import genicam
    except InputError as error:
        typer.echo(f"Only UVC cameras were looked for. {error}", err=True)
    else:
        cameras += genicam.list_cameras()
    if as_json:
        typer.echo(json.dumps(cameras))
    else:
        typer.echo("\n".join(map(_line, cameras)) or "No camera was found.")


def _line(camera: dict[str, Any]) -> str:
    mode = camera.get("problem", "")
    if "width" in camera:
        rate = f" at {camera['rate']:g} frames a second" if camera["rate"] else ""
        mode = f"{camera['width']}x{camera['height']} {camera['pixel_format'] or ''}{rate}"
    return "  ".join(filter(None, (camera["source"], camera["name"], mode)))
