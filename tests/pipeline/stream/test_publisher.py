"""Publishers and subscribers on real sockets, without a pipeline behind them."""

import socket
import time
from contextlib import suppress

import pytest
import zmq

from irisgate.errors import IrisgateError
from irisgate.pipeline.stream.paced_publisher import PacedPublisher
from irisgate.pipeline.stream.publisher import Publisher
from irisgate.pipeline.stream.sockets import DEFAULTS, Sockets, private_endpoint
from irisgate.pipeline.stream.subscriber import Subscriber
from irisgate.pipeline.stream.wire import Draft
from tools.rigs.stream_servers import free_port
from tools.rigs.watched_run import wait_until

ANY_PORT = "tcp://127.0.0.1:*"
RESULT = Draft("result", {"source": "", "frame": 0, "time": 0.0, "reason": None, "eyes": [], "padding": bytes(20_000)})
COUNT = 600  # 12 MB: far more than every queue holds


@pytest.fixture
def sockets():
    with Sockets() as made:
        yield made


def serve(publisher, now=None):
    publisher.service(set(publisher.sockets), time.monotonic() if now is None else now)
    return publisher


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
def test_only_the_awaited_set_the_pace_and_they_get_the_very_end(transport, tmp_path):
    endpoint, settings = private_endpoint(tmp_path, "s") if transport == "ipc" else (ANY_PORT, DEFAULTS)
    with Sockets(settings) as sockets:
        publisher = PacedPublisher(sockets, endpoint, None, 1, 600)
        slow = Subscriber(publisher.endpoint, ["result", "end"], settings=settings)
        wait_until(lambda: serve(publisher).ready)
        late = sockets.connect(zmq.SUB, publisher.endpoint, rcvhwm=1)  # it matches `end` too, and never reads
        late.subscribe("")
        wait_until(lambda: serve(publisher).wants_masks)
        got, held_back = [], False
        for _ in range(COUNT):
            publisher.publish(RESULT)
            while serve(publisher).blocked:
                held_back = True
                got += filter(None, [slow.receive(0.001)])
        publisher.end("complete", None)
        while not serve(publisher).finished:
            got += filter(None, [slow.receive(0.001)])
        assert late.poll(60_000)
    with slow:
        got += [] if slow.end else slow  # the rest, now that the publisher has gone
    assert held_back and [message.fields["seq"] for message in got] == [*range(COUNT), 0] and not slow.missed


def test_the_awaited_subscriber_that_stalls_is_named(sockets):
    publisher = PacedPublisher(sockets, ANY_PORT, None, 2, 30)
    with Subscriber(publisher.endpoint, ["result"]) as reading:
        wait_until(lambda: serve(publisher).status({}) or reading.receive(0.01) or reading.status)
        with Subscriber(publisher.endpoint, ["result"]), pytest.raises(IrisgateError, match=r"subscriber 2 .* stalled"):
            wait_until(lambda: serve(publisher).ready)
            for second in range(COUNT):
                if not serve(publisher, time.monotonic() + second).blocked:
                    publisher.publish(RESULT)
                    reading.receive(0 if publisher.blocked else 60)


def test_an_awaited_subscriber_that_leaves_is_an_error(sockets):
    publisher = PacedPublisher(sockets, ANY_PORT, None, 1, 600)
    with Subscriber(publisher.endpoint):
        wait_until(lambda: serve(publisher).ready)
    with pytest.raises(IrisgateError, match="left before the end"):
        wait_until(lambda: not serve(publisher))


def test_subscribers_are_counted_not_subscriptions(sockets):
    publisher = Publisher(sockets, ANY_PORT, wait_for=2)
    twice = sockets.connect(zmq.SUB, publisher.endpoint)
    for topic in ("end", "e", "frame"):
        twice.subscribe(topic)
    wait_until(lambda: serve(publisher).wants_masks)
    assert not serve(publisher, time.monotonic() + 100).ready
    with Subscriber(publisher.endpoint):
        wait_until(lambda: serve(publisher).ready)


def test_a_browsers_request_is_not_a_subscriber(sockets):
    publisher = Publisher(sockets, ANY_PORT, wait_for=1)
    port = int(publisher.endpoint.rsplit(":", 1)[1])
    with socket.create_connection(("127.0.0.1", port), timeout=10) as page, suppress(ConnectionResetError):
        page.sendall(b"GET /" + b"a" * 70 + b" HTTP/1.1\r\n\r\n")
        while page.recv(1000):  # until it is hung up on
            pass
    assert not serve(publisher).wants_masks


def test_a_slow_viewer_holds_nothing_up_and_can_tell_what_it_missed(sockets):
    publisher = Publisher(sockets, ANY_PORT, wait_for=1)
    with Subscriber(publisher.endpoint, ["result"]) as viewer:
        wait_until(lambda: serve(publisher).ready)
        assert not publisher.wants_masks  # nobody asked for pixels
        for _ in range(COUNT):
            publisher.publish(RESULT)
        got = 0
        while viewer.end is None:
            if viewer.receive(0.05):
                got += 1
            else:
                serve(publisher).end("complete", None)
    assert 0 < got < COUNT / 2 and got + viewer.missed["result"] == COUNT


def test_a_subscriber_may_start_first_outlives_a_publisher_and_notices_silence():
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    with Subscriber(endpoint, ["status"], timeout=0.2, connect_timeout=0.1) as subscriber:
        with pytest.raises(IrisgateError, match="nothing is published"):
            list(subscriber)
        for run in ("first", "second"):
            with Sockets() as sockets:
                publisher = Publisher(sockets, endpoint, run, wait_for=1)
                wait_until(lambda: subscriber.receive() or serve(publisher).ready)  # noqa: B023
                publisher.status({})
                assert subscriber.receive(60).fields["run"] == run
        with pytest.raises(IrisgateError, match="went silent"):
            list(subscriber)
