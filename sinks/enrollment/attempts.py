"""Running one attempt on a source, for the commands that have no screen."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from ...capture.frame import Frame
from ...capture.sources.opening import is_device, open_source
from ...configs.pipeline import PipelineSettings
from ...configs.settings import Settings
from ...errors import InputError, IrisgateError
from ...pipeline.gate.tracking import Gate
from ...pipeline.process import process
from ...pipeline.result import Result
from ...pipeline.templates.encoders import ENCODER_OF_VERSION
from ..gallery.gallery import Gallery

Ending = TypeVar("Ending", covariant=True)


class Attempt(Protocol[Ending]):
    def see(self, frame: Frame, result: Result) -> Ending | None: ...
    def finish(self) -> Ending: ...


class View(NamedTuple):
    results: Generator[tuple[Frame, Result]]
    orientation: dict[str, Any]

    def run(self, attempt: Attempt[Ending]) -> Ending:
        for frame, result in self.results:
            if (ending := attempt.see(frame, result)) is not None:
                return ending
        return attempt.finish()


def suited_to(gallery: Gallery | None, settings: Settings) -> Settings:
    """The settings with the gallery's own encoder, unless they name another than the default."""
    encoder, held = settings.pipeline.encoder, ENCODER_OF_VERSION.get((gallery and gallery.version()) or "")
    if encoder == "none":
        raise InputError("the encoder 'none' makes no templates, so nobody could be enrolled or identified")
    if gallery and held and encoder not in (held, PipelineSettings().encoder):
        raise InputError(f"{gallery.database.path} holds templates of the encoder {held}, not {encoder}")
    pipeline = msgspec.structs.replace(settings.pipeline, encoder=held or encoder)
    return msgspec.structs.replace(settings, pipeline=pipeline)


def orientation_of(settings: Settings) -> dict[str, Any]:
    return {"rotate": settings.source.rotate, "flip": settings.source.flip}


@contextmanager
def viewing(spec: str, settings: Settings, warn: Callable[[str], None]) -> Iterator[View]:
    """A camera goes through the stream's processes, for its watchdog. A file is done sooner than they would start."""
    if is_device(spec):
        with closing(_from_device(spec, settings)) as results:
            yield View(results, orientation_of(settings))
        return
    source, gate = open_source(spec, settings.source), Gate(settings.pipeline)

    def from_file() -> Generator[tuple[Frame, Result]]:
        for frame in source.frames:
            if frame.fault:
                warn(f"{frame.source}: {frame.fault}")
            yield frame, process(frame, settings.pipeline, gate.check(frame))

    with closing(source.frames):
        try:
            yield View(from_file(), {name: source.details[name] for name in orientation_of(settings)})
        finally:
            for warning in source.warnings:
                warn(warning)


def _from_device(spec: str, settings: Settings) -> Generator[tuple[Frame, Result]]:
    from ...pipeline.stream.watch import watch

    silent_since = None
    with closing(watch(spec, settings)) as sightings:
        for frame, result, problem in sightings:
            if frame and result:
                silent_since = None
                yield frame, result
            elif problem:
                silent_since = silent_since or time.monotonic()
                if time.monotonic() - silent_since > settings.identity.timeout:
                    raise IrisgateError(f"no picture for {settings.identity.timeout:g} s: {problem}")
