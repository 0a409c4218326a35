"""The argument and options that every command with a SOURCE shares."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

SOURCE_HELP = "A video, image, folder, recording or ISO record; camera:N; genicam:N; a stream's URL; or demo."
SourceArgument = Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCE_HELP, show_default=False)]

PICTURE_OPTIONS = ("bits", "rotate", "flip")  # those that also make sense for stills

# Each is named after its setting, which checks the value: the type, the metavar and the help.
OPTIONS: dict[str, tuple[type, str | None, str]] = {
    "start": (float, "SECONDS", "Skip this much, counted from the first frame."),
    "end": (float, "SECONDS", "Stop here, counted from the first frame."),
    "loop": (int, "N", "Play a file N times; frame numbers and times keep rising."),
    "realtime": (bool, None, "Treat a file as a live camera: keep its pace, and drop frames under overload."),
    "timestamps": (str, "FILE", "Each frame's true time, as .npy or CSV."),
    "timestamps_column": (str, "NAME", "The column that holds the times: its name, or its number from 1."),
    "timestamps_unit": (str, "s|ms|us|ns", "The unit of those times."),
    "bits": (int, "8..16", "Bits in use in 16-bit pixels; otherwise the file says, or it is inferred."),
    "rotate": (int, "0|90|180|270", "Turn the picture clockwise."),
    "flip": (str, "AXIS", "Mirror the picture after turning it: horizontal, vertical or both."),
    "width": (int, "PIXELS", "The camera's frame width."),
    "height": (int, "PIXELS", "The camera's frame height."),
    "rate": (float, "FPS", "Frames a second of a camera, or of a sequence of stills."),
    "pixel_format": (str, "NAME", "GREY, Y16, MJPEG or YUYV; for GenICam, Mono8 to Mono16."),
    "exposure": (float, "VALUE", "A fixed exposure, in the driver's unit; for GenICam, microseconds."),
    "gain": (float, "VALUE", "A fixed gain, in the camera's unit."),
}


def with_source_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options, or all of them, in place of its parameter `source_options`.

    That parameter then receives their values, ready for `load_settings(config, source=source_options)`.
    """
    names = names or tuple(OPTIONS)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def decorated(**arguments: Any) -> None:
            command(source_options={name: arguments.pop(name) for name in names}, **arguments)

        own = inspect.signature(command, eval_str=True).parameters
        parameters = [parameter for name, parameter in own.items() if name != "source_options"]
        parameters += [_parameter(name) for name in names]
        decorated.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        decorated.__dict__["__signature__"] = inspect.Signature(parameters)
        return decorated

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, metavar, text = OPTIONS[name]
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel="Source")
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
