"""`irisgate run`: connects a run to the outputs that were asked for, and drives it to its end."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from ..capture.formats.line_file import STANDARD_OUTPUT
from ..capture.formats.outputs import refuse_existing, refuse_used_folder
from ..capture.formats.recording import is_recording, read_manifest
from ..configs.pipeline import PipelineSettings
from ..configs.settings import Settings
from ..errors import InputError, IrisgateError, ReaderGone
from ..pipeline.stream.paced_publisher import PacedPublisher
from ..pipeline.stream.publisher import Publisher
from ..pipeline.stream.recorder_route import RecorderRoute
from ..pipeline.stream.run import Run
from ..pipeline.stream.sockets import Sockets
from .result_files import CsvResults, JsonResults, JsonTemplates
from .run_log import log
from .run_sinks import start_display, start_recorder
from .run_view import RunView

ECHO_SECONDS = 1.0  # a wrapper may pass on a signal that the whole group has already had


@dataclass(frozen=True)
class Outputs:
    jsonl: Path | None
    csv: Path | None
    templates: Path | None
    record: Path | None
    record_via: str | None
    display: bool
    publish: str | None
    wait_for: int
    metrics: int | None
    overwrite: bool
    log_json: bool

    @property
    def files(self) -> list[tuple[Path, type[JsonResults]]]:
        kinds = (self.jsonl, JsonResults), (self.csv, CsvResults), (self.templates, JsonTemplates)
        return [(path, kind) for path, kind in kinds if path]


def run_session(spec: str, settings: Settings, outputs: Outputs) -> int:
    """Returns the exit status."""
    _check(spec, settings, outputs)
    out = sys.stderr if any(path in STANDARD_OUTPUT for path, _ in outputs.files) else sys.stdout
    view = RunView(outputs.log_json, out)
    with _on_signals(_interrupt), Run(spec, settings) as run:
        _connect(run, outputs, out)
        signals: list[tuple[int, float]] = []

        def stop(number: int) -> None:
            if signals and number == signal.SIGINT and time.monotonic() - signals[0][1] > ECHO_SECONDS:
                _interrupt(number)  # a second Ctrl-C, for when the end is kept waiting
            signals.append((number, time.monotonic()))
            run.stop()

        try:
            with view, _on_signals(stop):
                _drive(run, view, outputs)
        finally:
            if not isinstance(sys.exception(), ReaderGone):
                with suppress(BrokenPipeError):  # or it would hide the fault that ended the run
                    view.summarise(run.snapshot())
        if outputs.display and not signals and sys.stdin.isatty() and out.isatty():
            with suppress(KeyboardInterrupt):
                log.info("the display stays up; press Ctrl-C to close it")
                while True:
                    run.idle()
    # A live source has no other end, while a file that was stopped is not done.
    return 128 + signals[0][0] if signals and not run.status.live else 0


def recorded_pipeline(spec: str) -> dict[str, Any]:
    """The settings that a recording was made with, so that a replay gives its results."""
    with suppress(OSError):  # whatever is wrong with the source is reported when it is opened
        if is_recording(Path(spec)):
            recorded = read_manifest(Path(spec)).pipeline
            names = set(PipelineSettings.__struct_fields__) - {"encoder"}  # which has no bearing on results
            return {name: recorded[name] for name in names & recorded.keys()}
    return {}


def _drive(run: Run, view: RunView, outputs: Outputs) -> None:
    """A pipe whose reader leaves ends the run: quietly, unless that cuts short something that is kept."""
    try:
        while not run.done:
            run.step()
            view.show(run.latest)
    except ReaderGone as gone:
        files = [path for path, _ in outputs.files if path not in STANDARD_OUTPUT and path.is_file()]
        if kept := [str(name) for name in (outputs.record, outputs.record_via, *files) if name]:
            raise IrisgateError(f"{gone}; left incomplete: {', '.join(kept)}") from gone
        raise
    try:
        for outlet in run.outlets:
            if isinstance(outlet, JsonResults):
                outlet.file.flush()
    except ReaderGone:
        run.end()  # all else is whole, unless this says otherwise
        raise
    run.end()


def _check(spec: str, settings: Settings, outputs: Outputs) -> None:
    """Refuse what can be refused before anything is started or made."""
    if outputs.wait_for and not outputs.publish:
        raise InputError("--wait-for needs --publish")
    if outputs.templates and settings.pipeline.encoder == "none":
        raise InputError("--templates needs an encoder other than none")
    if outputs.record and outputs.record_via:
        raise InputError("give either --record or --record-via")
    inputs = [Path(name) for name in (spec, settings.source.timestamps) if name and os.path.lexists(name)]
    paths = [path for path, _ in outputs.files]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--jsonl, --csv and --templates each need a file of their own")
    for path in paths:
        if outputs.record and path.resolve().is_relative_to(outputs.record.resolve()):
            raise InputError(f"{path} lies in the recording's folder, which holds nothing else")
        if path.is_file() and any(path.samefile(read) or read.resolve() in path.resolve().parents for read in inputs):
            raise InputError(f"{path} already exists and is part of the input; choose another name")
        if not outputs.overwrite and path not in STANDARD_OUTPUT:
            refuse_existing(path)
    if outputs.record:
        refuse_used_folder(outputs.record)


def _connect(run: Run, outputs: Outputs, out: TextIO) -> None:
    """Whatever can fail comes before the files, so that a refused run leaves none to be in the way of the next."""
    stream = run.settings.stream
    if outputs.record:
        start_recorder(run, outputs.record)
    if outputs.display:
        start_display(run, lambda address: print(f"Display: {address}", file=out, flush=True))
    run.wait_for_source()
    sockets = run.resources.enter_context(Sockets(stream))
    # Subscribers go first: the recorder and the display take longer, and nobody waits on them.
    if outputs.publish and outputs.wait_for and not run.status.live:
        run.outlets.insert(0, PacedPublisher(sockets, outputs.publish, run.id, outputs.wait_for, stream.stall_timeout))
    elif outputs.publish:
        run.outlets.insert(0, Publisher(sockets, outputs.publish, run.id, outputs.wait_for))
    if outputs.record_via:
        run.outlets.append(RecorderRoute(sockets, outputs.record_via, run.id, stream, run.status))
    run.prepare()
    if outputs.metrics:
        from .run_metrics import serving_metrics

        run.resources.enter_context(serving_metrics(run, outputs.metrics))
    for path, kind in outputs.files:
        run.outlets.append(results := kind(path, outputs.overwrite))
        run.resources.enter_context(closing(results.file))
    if outputs.wait_for:
        log.info(f"waiting for {outputs.wait_for} to subscribe to `end` at {outputs.publish}")
    if outputs.record_via:
        log.info(f"waiting for a recorder at {outputs.record_via}")


@contextmanager
def _on_signals(handle: Callable[[int], None]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(number, lambda number, _: handle(number)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def _interrupt(_number: int) -> None:
    raise KeyboardInterrupt
