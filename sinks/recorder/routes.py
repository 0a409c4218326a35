"""The two ways in which a recorder gets its frames: on the acknowledged route, or as one subscriber among others."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import zmq

from ...configs.stream import StreamSettings
from ...errors import IrisgateError
from ...pipeline.stream.sockets import Sockets
from ...pipeline.stream.subscriber import Subscriber
from ...pipeline.stream.wire import pack, unpack_stream
from .recorder import Recorder

LAST_ACK_LINGER_MS = 5000


def record_acknowledged(endpoint: str, folder: Path, settings: StreamSettings, timeout: float | None = None) -> int:
    """Returns the number of frames. `timeout` is the silence after which a run that was heard counts as dead."""
    with Sockets(settings) as sockets:
        route = sockets.connect(zmq.DEALER, endpoint, linger=LAST_ACK_LINGER_MS)

        def acknowledge(**fields: Any) -> None:
            with suppress(zmq.Again):
                route.send_multipart(pack("ack", fields), zmq.DONTWAIT)

        acknowledge()
        try:
            first = unpack_stream(route.recv_multipart())  # no folder is made for a run that never starts
            with Recorder(folder, settings, lambda text: acknowledge(warning=text)) as recorder:
                message = first
                recorder.take(message)
                while message.topic != "end":
                    if timeout is not None and not route.poll(round(timeout * 1000)):
                        raise IrisgateError(f"the run at {endpoint} went silent without ending its stream")
                    message = unpack_stream(route.recv_multipart())
                    recorder.take(message)
                    if message.topic == "result":
                        acknowledge(frames=recorder.frames)
        except IrisgateError as error:
            acknowledge(error=str(error))
            raise
        except KeyboardInterrupt:
            route.linger = 0
            raise
        acknowledge(frames=recorder.frames, closed=True)
        return recorder.frames


def record_subscribed(endpoint: str, folder: Path, settings: StreamSettings, warn: Callable[[str], object]) -> int:
    """Lossless if the run waits for it. If it misses frames, it keeps the rest and then raises."""
    topics = ["result", "status", "end", *([] if settings.record_mode == "results" else ["frame"])]
    with Subscriber(endpoint, topics, settings=settings) as subscriber, Recorder(folder, settings, warn) as recorder:
        for message in subscriber:
            if message.topic == "result" and recorder.frames == 0 and message.fields["seq"]:
                warn(f"joined a running stream: its first {message.fields['seq']:,} frames are not recorded")
            recorder.take(message)
        if missed := subscriber.missed["result"] + recorder.without_pixels:
            raise IrisgateError(f"the recorder fell behind and missed {missed:,} frames; use `run --record`")
        subscriber.raise_if_failed()
        return recorder.frames
