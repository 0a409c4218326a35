"""Who may see a page: the right token, at a name of this machine, from the page itself."""

import hmac
import ipaddress
import os
import secrets
import ssl
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from ...configs.pages import PageSettings
from ...errors import InputError

SECRET_CHARACTERS = 32
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class Guard:
    def __init__(self, settings: PageSettings) -> None:
        self.tls = _tls_context(settings)
        self._names = {name.lower() for name in (*LOOPBACK_NAMES, settings.host, *settings.names)}
        self._secret = _kept_secret(Path(settings.secret_file)) if settings.secret_file else secrets.token_bytes()

    def token(self, role: str) -> str:
        """One role's token says nothing about another's."""
        return hmac.new(self._secret, role.encode(), "sha256").hexdigest()[:32]

    def check_place(self, request: web.Request) -> None:
        """Refuse a name that someone else pointed at this machine, and a request made by another site's page."""
        host = request.headers.get("Host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in self._names and name != request.get_extra_info("sockname", [None])[0]:
            raise web.HTTPForbidden(text="Unknown host name. Add it to the setting pages.names.")
        own_origin = f"{request.scheme}://{host}"
        if request.headers.get("Origin", own_origin).lower() != own_origin:
            raise web.HTTPForbidden(text="Requests from other sites are refused.")

    def check_token(self, request: web.Request, roles: tuple[str, ...]) -> str:
        """The role, out of `roles`, whose token the request carries."""
        offered = request.query.get("token", "").encode(errors="replace")
        for role in roles:
            if hmac.compare_digest(offered, self.token(role).encode()):
                return role
        raise web.HTTPForbidden(text="Open the whole address that irisgate printed, with its token.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def _tls_context(settings: PageSettings) -> ssl.SSLContext | None:
    if settings.certificate is None:
        if settings.key or not _is_loopback(settings.host):
            raise InputError(f"pages on {settings.host} need TLS: set pages.certificate and pages.key")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.certificate, settings.key, password="")  # never prompt
    except OSError as error:
        files = " and ".join(filter(None, (settings.certificate, settings.key)))
        cause = "not a PEM certificate with its unencrypted key" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"{files}: {cause}") from error
    return context


def _kept_secret(path: Path) -> bytes:
    with suppress(FileExistsError), os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secrets.token_hex())
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise InputError(f"{path} is open to other users; remove it to get a new secret")
    secret = path.read_bytes().strip()
    if len(secret) < SECRET_CHARACTERS:
        raise InputError(f"{path} holds fewer than {SECRET_CHARACTERS} characters; remove it to get a new secret")
    return secret
