"""The `irisgate` command. Each module in `commands` is one subcommand, and imports its heavy parts when it runs."""

import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import IrisgateError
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
    try:
        build_app()(prog_name="irisgate")
    except IrisgateError as error:
        print(f"irisgate: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(
            f"irisgate: {error.filename}: {error.strerror}" if error.filename else f"irisgate: {error}", file=sys.stderr
        )
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
