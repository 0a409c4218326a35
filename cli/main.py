"""The `irisgate` command. Each module in `commands` is one subcommand, and imports its heavy parts when it runs."""

import io
import os
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import IrisgateError, ReaderGone
from . import commands

if TYPE_CHECKING:
    import typer

INTERRUPTED = 130


def build_app() -> "typer.Typer":
    import typer  # here, so that Ctrl-C while it loads is as quiet as at any other time

    app = typer.Typer(
        help="Iris capture on a live stream: detect, segment, encode, enroll and identify.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # its tracebacks can print local variables, and so biometric data
    )

    def show_version(asked: bool) -> None:
        if asked:
            print("irisgate", import_module("..", __package__).__version__)
            raise typer.Exit

    @app.callback()
    def options(_: bool = typer.Option(False, "--version", callback=show_version, help="Print the release.")) -> None:
        pass

    for module in pkgutil.iter_modules(commands.__path__):
        command = import_module(f".{module.name}", commands.__name__).command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=module.name)
        else:
            app.command(module.name)(command)
    return app


def main() -> None:
    # The pool is the parallelism. Children inherit these, and numpy reads them when it is first imported.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show must not fail a job
    sys.exit(_flushed(_run_command()))


def _run_command() -> int:
    try:
        build_app()(prog_name="irisgate")
    except SystemExit as ending:
        # Typer and rich each catch a broken pipe, and exit with 1.
        return ReaderGone.exit_status if isinstance(ending.__context__, BrokenPipeError) else int(ending.code or 0)
    except (IrisgateError, OSError) as error:
        return _reported(error)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _flushed(status: int) -> int:
    """The status once all is written. Python's own last flush would answer a failure with a traceback."""
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            status = status or _reported(error)
    return status


def _reported(error: IrisgateError | OSError) -> int:
    """Say what went wrong, and return the exit status for it."""
    if isinstance(error, ReaderGone | BrokenPipeError):
        return ReaderGone.exit_status
    text = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
    with suppress(OSError):  # standard error may be the closed pipe
        print(f"irisgate: {text}", file=sys.stderr)
    return error.exit_status if isinstance(error, IrisgateError) else 1
