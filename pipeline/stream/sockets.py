"""Every ZeroMQ socket is made here, so that none escapes the limits or the security settings."""

import ipaddress
import os
import socket
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import zmq

from ...configs.stream import StreamSettings
from ...errors import InputError, IrisgateError
from .keys import read_allowed, read_public_key, read_secret_key, write_keys
from .wire import MAX_PART_BYTES

DEFAULTS = StreamSettings()
ZAP_DOMAIN = "irisgate"
IPC_PATH_BYTES = 103  # macOS's limit, the lowest


class Sockets:
    """`options` are pyzmq's socket attributes, such as `sndhwm=10`. Closing this closes its sockets."""

    def __init__(self, settings: StreamSettings = DEFAULTS) -> None:
        self.context = zmq.Context()
        self._settings = settings
        self._authenticator = None
        self._socket_files: list[Path] = []

    def bind(self, kind: int, endpoint: str, **options: Any) -> zmq.Socket:
        address = _address(endpoint)
        if self._settings.key or self._settings.allow:
            options |= self._curve_server()
        elif isinstance(address, str) and not _is_loopback(address):
            raise InputError(
                f"{endpoint} can be reached from other machines, so it needs --key and --allow (see `irisgate keys`); "
                "or use 127.0.0.1"
            )
        if isinstance(address, Path):
            _refuse_taken(address)
        # With a domain, ZeroMQ refuses its oldest protocol, in which a browser's request subscribes to everything.
        bound = self._socket(kind, endpoint, {"zap_domain": ZAP_DOMAIN.encode(), **options})
        umask = os.umask(0o077)  # a socket file is owner-only from its first moment
        try:
            bound.bind(endpoint.replace("//localhost:", "//127.0.0.1:"))
        except zmq.ZMQError as error:
            bound.close()
            raise IrisgateError(f"cannot listen on {endpoint}: {zmq.strerror(error.errno or 0)}") from error
        finally:
            os.umask(umask)
        if isinstance(address, Path):
            self._socket_files.append(address.absolute())
        return bound

    def connect(self, kind: int, endpoint: str, **options: Any) -> zmq.Socket:
        _address(endpoint)
        if self._settings.server_key:
            options |= self._curve_client(self._settings.server_key)
        connected = self._socket(kind, endpoint, options)
        try:
            connected.connect(endpoint)
        except zmq.ZMQError as error:
            connected.close()
            raise InputError(f"cannot connect to {endpoint}: {zmq.strerror(error.errno or 0)}") from error
        return connected

    def close(self) -> None:
        if self._authenticator:
            self._authenticator.stop()
            self._authenticator = None
        self.context.destroy()
        while self._socket_files:
            self._socket_files.pop().unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _socket(self, kind: int, endpoint: str, options: dict[str, Any]) -> zmq.Socket:
        made = self.context.socket(kind)
        for name, value in {"linger": 0, "maxmsgsize": MAX_PART_BYTES, "ipv6": "[" in endpoint, **options}.items():
            setattr(made, name, value)
        return made

    def _curve_server(self) -> dict[str, Any]:
        from zmq.auth.thread import ThreadAuthenticator

        if not (self._settings.key and self._settings.allow):
            raise InputError("listening with CURVE needs both --key, this side's secret key, and --allow, the clients")
        public, secret = read_secret_key(Path(self._settings.key))
        allowed = read_allowed(Path(self._settings.allow))
        if not self._authenticator:  # without one, CURVE encrypts but lets anyone in
            self._authenticator = ThreadAuthenticator(self.context)
            self._authenticator.start()
            self._authenticator.configure_curve_callback(ZAP_DOMAIN, allowed)
        return {"curve_publickey": public, "curve_secretkey": secret, "curve_server": True}

    def _curve_client(self, server_key: str) -> dict[str, Any]:
        if not self._settings.key:
            raise InputError("--server-key needs --key, this side's secret key (see `irisgate keys`)")
        public, secret = read_secret_key(Path(self._settings.key))
        server = read_public_key(Path(server_key))
        return {"curve_publickey": public, "curve_secretkey": secret, "curve_serverkey": server}


def private_endpoint(folder: Path, name: str) -> tuple[str, StreamSettings]:
    """Where a run meets its own sinks, out of reach of other users, and the settings for both sides."""
    path = folder / name
    if zmq.has("ipc") and len(os.fsencode(path)) <= IPC_PATH_BYTES:
        return f"ipc://{path}", DEFAULTS
    public, secret = write_keys(path)  # as on Windows: any user can connect to loopback, so only a key keeps them out
    return "tcp://127.0.0.1:*", StreamSettings(key=str(secret), allow=str(folder), server_key=str(public))


def _address(endpoint: str) -> str | Path:
    """The host of a TCP endpoint, or the file of an IPC one."""
    scheme, _, rest = endpoint.partition("://")
    # An abstract socket (@name) has no owner, so every user could connect to it.
    if scheme == "ipc" and rest and not rest.startswith(("@", "*")):
        return Path(rest)
    try:
        parts = urlsplit(endpoint.removesuffix(":*") + ":0" if endpoint.endswith(":*") else endpoint)
        if scheme == "tcp" and parts.hostname and parts.port is not None and parts.netloc.count("@") == 0:
            return parts.hostname
    except ValueError:
        pass
    raise InputError(f"{endpoint!r} is not an endpoint; write tcp://127.0.0.1:5555 or ipc:///path/to/socket")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refuse_taken(path: Path) -> None:
    """ZeroMQ would delete whatever is at the path, be it a file or another program's socket."""
    if not path.exists():
        return
    if not path.is_socket():
        raise InputError(f"{path} already exists and is not a socket")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        if probe.connect_ex(str(path)) == 0:
            raise IrisgateError(f"cannot listen on ipc://{path}: Address already in use")
