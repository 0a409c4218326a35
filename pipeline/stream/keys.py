"""CURVE keys, in ZeroMQ's own certificate files, which its bindings in other languages also read."""

from dataclasses import dataclass
from pathlib import Path

import zmq
from zmq.utils import z85

from ...capture.formats.outputs import open_output
from ...errors import InputError

PUBLIC_SUFFIX = ".key"
SECRET_SUFFIX = ".key_secret"
KEY_CHARACTERS = 40


@dataclass(frozen=True)
class Allowed:
    """The clients that may connect. The folder is read at each handshake, so a change needs no restart."""

    folder: Path

    def callback(self, _domain: str, key: bytes) -> bool:
        for path in self.folder.glob(f"*{PUBLIC_SUFFIX}"):
            try:
                if read_public_key(path) == key:
                    return True
            except InputError:
                continue  # one bad file must not lock out the other clients
        return False


def write_keys(name: Path) -> tuple[Path, Path]:
    """Write a new pair as NAME.key and NAME.key_secret."""
    public_path, secret_path = Path(f"{name}{PUBLIC_SUFFIX}"), Path(f"{name}{SECRET_SUFFIX}")
    for path in (public_path, secret_path):
        if path.exists():
            raise InputError(f"{path} already exists; a key is never replaced, so choose another name")
    public, secret = zmq.curve_keypair()
    certificate = b'curve\n    public-key = "%s"\n' % public
    with open_output(secret_path) as file:
        file.write(certificate + b'    secret-key = "%s"\n' % secret)
    with open_output(public_path) as file:
        file.write(certificate)
    return public_path, secret_path


def read_public_key(path: Path) -> bytes:
    return _read(path)[0]


def read_secret_key(path: Path) -> tuple[bytes, bytes]:
    """The public key and the secret one."""
    public, secret = _read(path)
    if secret is None:
        raise InputError(f"{path} holds no secret key; give the {SECRET_SUFFIX} file")
    return public, secret


def read_allowed(folder: Path) -> Allowed:
    if not [read_public_key(path) for path in folder.glob(f"*{PUBLIC_SUFFIX}")]:
        raise InputError(f"{folder} is not a folder with clients' public keys (*{PUBLIC_SUFFIX})")
    return Allowed(folder)


def _read(path: Path) -> tuple[bytes, bytes | None]:
    from zmq.auth.certs import load_certificate

    try:
        keys = load_certificate(path)
    except (OSError, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a key file; make one with `irisgate keys`") from error
    if any(key is not None and (len(key) != KEY_CHARACTERS or set(key) - set(z85.Z85CHARS)) for key in keys):
        raise InputError(f"{path} holds a damaged key")
    return keys
