"""The matcher behind CURVE, on loopback."""

import shutil
from contextlib import closing, suppress

import zmq

from irisgate import Gallery
from irisgate.configs.stream import StreamSettings
from irisgate.pipeline.stream.keys import write_keys
from irisgate.pipeline.stream.sockets import Sockets
from irisgate.sinks.matcher.client import MatcherClient
from irisgate.sinks.matcher.courier import deliver_oldest
from irisgate.sinks.matcher.requests import Remove, Status, pack_request
from tools.rigs.identity_services import MatcherService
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
