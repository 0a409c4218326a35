"""Starting the recorder and the display as children of a run. Each child imports only its own sink."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from ..capture.channel import Channel
from ..configs.settings import Settings
from ..configs.stream import StreamSettings
from ..pipeline.stream.processes import Child
from ..pipeline.stream.publisher import Publisher
from ..pipeline.stream.recorder_route import RecorderRoute
from ..pipeline.stream.run import Run
from ..pipeline.stream.sockets import Sockets, private_endpoint


def start_recorder(run: Run, folder: Path) -> None:
    sockets, endpoint, settings = _private(run, "recorder")
    route = RecorderRoute(sockets, endpoint, run.id, settings.stream, run.status)
    run.outlets.append(route)
    run.sinks.add(Child("recorder", _record, route.endpoint, folder, settings.stream), route)


def start_display(run: Run, on_address: Callable[[str], object]) -> None:
    sockets, endpoint, settings = _private(run, "display")
    publisher = Publisher(sockets, endpoint, run.id)
    run.outlets.append(publisher)
    run.sinks.add(Child("display", _display, publisher.endpoint, settings), publisher, on_address)


def _private(run: Run, name: str) -> tuple[Sockets, str, Settings]:
    endpoint, keys = private_endpoint(run.folder, name)
    stream = replace(run.settings.stream, key=keys.key, allow=keys.allow, server_key=keys.server_key)
    return run.resources.enter_context(Sockets(stream)), endpoint, replace(run.settings, stream=stream)


def _record(channel: Channel, endpoint: str, folder: Path, settings: StreamSettings) -> None:
    from ..sinks.recorder.routes import record_acknowledged

    channel.send("ready")
    record_acknowledged(endpoint, folder, settings)
    channel.receive()  # to exit now would look like a crash, if that were noticed before the last acknowledgement


def _display(channel: Channel, endpoint: str, settings: Settings) -> None:
    from ..sinks.display.sink import run_display

    run_display(endpoint, settings, linger=True, ready=lambda address: channel.send("ready", address))
