import shutil
import stat

import pytest
import zmq

from irisgate.configs.stream import StreamSettings
from irisgate.errors import InputError, IrisgateError
from irisgate.pipeline.stream.keys import read_public_key, read_secret_key, write_keys
from irisgate.pipeline.stream.sockets import Sockets, private_endpoint

REFUSED = zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL


def gets_through(server_settings, client_settings, endpoint="tcp://127.0.0.1:*"):
    with Sockets(server_settings) as listening, Sockets(client_settings) as connecting:
        server = listening.bind(zmq.PULL, endpoint)
        refusals = server.get_monitor_socket(REFUSED | zmq.EVENT_DISCONNECTED)
        client = connecting.connect(zmq.PUSH, server.last_endpoint.decode())
        client.send(b"hello")
        (answered, _), *_ = zmq.zmq_poll([(server, zmq.POLLIN), (refusals, zmq.POLLIN)], 60_000)
        server.disable_monitor()
        return answered is server


def test_curve_lets_in_only_the_allowed_clients(cli, tmp_path):
    cli("keys", tmp_path / "server")
    assert "never replaced" in cli("keys", tmp_path / "server", status=2).stderr
    (allowed := tmp_path / "allowed").mkdir()
    shutil.copy(write_keys(tmp_path / "friend")[0], allowed)
    write_keys(tmp_path / "stranger")
    server = StreamSettings(key=str(tmp_path / "server.key_secret"), allow=str(allowed))

    def client(name):
        return StreamSettings(key=str(tmp_path / f"{name}.key_secret"), server_key=str(tmp_path / "server.key"))

    assert gets_through(server, client("friend"))
    assert not gets_through(server, client("stranger"))
    assert not gets_through(server, StreamSettings())


def test_without_ipc_a_runs_own_sinks_are_reached_by_key(tmp_path):
    (folder := tmp_path / ("long" * 30)).mkdir()
    endpoint, settings = private_endpoint(folder, "display")
    assert gets_through(settings, settings, endpoint)
    assert not gets_through(settings, StreamSettings(), endpoint)


@pytest.mark.parametrize("endpoint", ["tcp://*:0", "tcp://0.0.0.0:0", "tcp://[::]:0"])
def test_listening_beyond_loopback_needs_keys(endpoint):
    with Sockets() as sockets, pytest.raises(InputError, match="needs --key and --allow"):
        sockets.bind(zmq.PUB, endpoint)


@pytest.mark.parametrize("endpoint", ["5555", "127.0.0.1:5555", "tcp://127.0.0.1", "tcp://127.0.0.1:99999", "ipc://@x"])
def test_a_malformed_endpoint_is_refused(endpoint):
    with Sockets() as sockets, pytest.raises(InputError, match="not an endpoint"):
        sockets.bind(zmq.PUB, endpoint)


@pytest.mark.skipif(not zmq.has("ipc"), reason="needs ipc")
def test_a_socket_file_is_owner_only_and_takes_nothing_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").write_text("precious")
    with Sockets() as sockets:
        _in_use = sockets.bind(zmq.PUB, "ipc://socket")
        assert stat.S_IMODE((tmp_path / "socket").stat().st_mode) & 0o077 == 0
        with pytest.raises(IrisgateError, match="already in use"):
            sockets.bind(zmq.PUB, "ipc://socket")
        with pytest.raises(InputError, match="not a socket"):
            sockets.bind(zmq.PUB, "ipc://notes")
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_key_files_survive_windows_editors_and_bad_ones_are_named(tmp_path):
    public, secret = write_keys(tmp_path / "a")
    key = read_public_key(public)
    public.write_bytes(b"\xef\xbb\xbf" + public.read_bytes().replace(b"\n", b"\r\n"))
    assert read_public_key(public) == key == read_secret_key(secret)[0]
    with pytest.raises(InputError, match="no secret key"):
        read_secret_key(public)
    public.write_text('public-key = "short"')
    with pytest.raises(InputError, match="damaged key"):
        read_public_key(public)
