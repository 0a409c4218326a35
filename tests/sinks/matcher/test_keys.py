"""The matcher behind CURVE, on loopback."""

import json
import shutil
from contextlib import closing, suppress

import pytest
import zmq

from irisgate import Gallery, Subscriber
from irisgate.configs.stream import StreamSettings
from irisgate.pipeline.stream.keys import write_keys
from irisgate.pipeline.stream.sockets import Sockets
from irisgate.sinks.matcher.client import MatcherClient
from irisgate.sinks.matcher.courier import deliver_oldest
from irisgate.sinks.matcher.requests import Remove, Status, pack_request
from tools.rigs.identity_services import MatcherService, Service
from tools.rigs.stream_servers import free_port
from tools.rigs.synthetic_templates import random_template

REFUSED = zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL


def is_refused(endpoint, settings):
    """Asks to remove Ann, and waits for the reply or the end of the connection."""
    with Sockets(settings) as sockets:
        socket = sockets.connect(zmq.DEALER, endpoint)
        socket.disconnect(endpoint)  # to connect again once it is watched, or the refusal could be missed
        refusals = socket.get_monitor_socket(REFUSED | zmq.EVENT_DISCONNECTED)
        socket.connect(endpoint)
        with suppress(zmq.Again):  # refused already
            socket.send_multipart(pack_request(Remove(id="ann")), zmq.DONTWAIT)
        (first, _), *_ = zmq.zmq_poll([(socket, zmq.POLLIN), (refusals, zmq.POLLIN)], 60_000)
        socket.disable_monitor()
        return first is refusals


def test_only_the_allowed_clients_are_served_and_the_list_may_change(tmp_path):
    (allowed := tmp_path / "allowed").mkdir()
    public, secret = write_keys(tmp_path / "matcher")
    shutil.copy(write_keys(tmp_path / "kiosk")[0], allowed)
    stranger_s_public, _ = write_keys(tmp_path / "stranger")

    def keys(name, server=public):
        return StreamSettings(key=str(tmp_path / f"{name}.key_secret"), server_key=str(server))

    options = "--listen", "tcp://127.0.0.1:*", "--key", secret, "--allow", allowed
    with (
        MatcherService(tmp_path / "central.db", *options) as matcher,
        closing(MatcherClient(matcher.endpoint, keys("kiosk"))) as client,
        Gallery(tmp_path / "kiosk.db") as kiosk,
    ):
        assert client.ask(Status(), 240)["templates"] == 0
        kiosk.enroll("ann", random_template(1))
        assert deliver_oldest(kiosk.outbox, client)
        for settings in (keys("stranger"), keys("kiosk", server=stranger_s_public), StreamSettings()):
            assert is_refused(matcher.endpoint, settings)
        assert client.ask(Status(), 240)["templates"] == 1

        (allowed / "kiosk.key").unlink()
        shutil.copy(stranger_s_public, allowed)
        assert is_refused(matcher.endpoint, keys("kiosk"))
        assert not is_refused(matcher.endpoint, keys("stranger"))
        assert client.ask(Status(), 240)["templates"] == 0  # a connection that is open stays so
        assert matcher.kill()[1] == ""


@pytest.fixture
def keyed_stream(tmp_path):
    """The options of a run that publishes behind CURVE, and those of a sink that it admits."""
    (allowed := tmp_path / "allowed").mkdir()
    (camera, camera_secret), (desk, desk_secret) = (write_keys(tmp_path / name) for name in ("camera", "desk"))
    shutil.copy(desk, allowed)
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    run = "run", "demo", "--end", 0.2, "--workers", 1, "--wait-for", 1
    return (
        (*run, "--publish", endpoint, "--key", camera_secret, "--allow", allowed),
        ("--connect", endpoint, "--key", desk_secret, "--server-key", camera),
    )


@pytest.mark.skipif(not zmq.has("ipc"), reason="needs owner-only sockets")
def test_keys_for_a_stream_leave_the_matcher_s_own_socket_plain(keyed_stream, cli, tmp_path):
    run, connect = keyed_stream
    with MatcherService(tmp_path / "g.db", *connect, "--jsonl", "-", "--until-end") as matcher:
        with closing(MatcherClient(matcher.endpoint)) as client:
            assert client.ask(Status(), 240)["ok"]
        cli(*run)
        assert matcher.process.wait(240) == 0
        assert json.loads(matcher.kill()[0])["outcome"] == "no_match"


@pytest.mark.skipif(not zmq.has("ipc"), reason="needs owner-only sockets")
def test_keys_for_a_stream_leave_the_encoder_s_own_socket_plain(keyed_stream, tmp_path_factory):
    run, connect = keyed_stream
    endpoint = f"ipc://{tmp_path_factory.mktemp('e') / 's'}"
    with (
        Subscriber(endpoint, "status") as stream,
        Service("irisgate", "sink", "encoder", *connect, "--publish", endpoint),
        Service("irisgate", *run, "--realtime", "--loop", 10**6, "--end", 10**6),
    ):
        assert stream.receive(240)


def test_a_keyed_stream_is_not_passed_on_to_an_open_port(keyed_stream, cli, tmp_path):
    done = cli("matcher", "--gallery", tmp_path / "g.db", *keyed_stream[1], "--listen", "tcp://127.0.0.1:*", status=2)
    assert "--allow" in done.stderr
