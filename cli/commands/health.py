from typing import Annotated

import typer

from ..pipeline_options import Config
from ..stream_options import Connect, Key, ServerKey


def command(
    connect: Connect,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", min=0, max=3600, help="To wait for an answer.")] = 3,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole status as one JSON object.")] = False,
    config: Config = None,
    key: Key = None,
    server_key: ServerKey = None,
) -> None:
    """Check a run: exit status 0 only if it answers and its source gives frames."""
    import msgspec
    import zmq

    from ...configs.settings import load_settings
    from ...errors import IrisgateError
    from ...pipeline.stream.sockets import Sockets
    from ...pipeline.stream.wire import unpack_stream

    with Sockets(load_settings(config, stream={"key": key, "server_key": server_key}).stream) as sockets:
        socket = sockets.connect(zmq.SUB, connect)
        socket.subscribe("status")  # and not `end`, or a check would count towards --wait-for
        if not socket.poll(round(timeout * 1000)):
            raise IrisgateError(f"unhealthy: no heartbeat from {connect} in {timeout:g} s")
        status = unpack_stream(socket.recv_multipart()).content()
    if as_json:
        print(msgspec.json.encode(status).decode())
    if status["state"] != "running":
        raise IrisgateError(f"unhealthy: the run is {status['state']}")
    if status["source_state"] != "streaming":
        raise IrisgateError(f"unhealthy: the source is {status['source_state']}: {status['source_problem']}")
    if not as_json:
        print(f"healthy: {status['frames']:,} frames, {status['fps']:,.0f} a second, {status['dropped']:,} dropped")
