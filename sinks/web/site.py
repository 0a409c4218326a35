"""The web server behind the display and the kiosk. Every route needs a token; only scripts and styles do not."""

import logging
import os
import socket
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from ...configs.pages import PageSettings
from ...errors import IrisgateError
from .guard import Guard

MAX_REQUEST_BYTES = 64 * 1024
MAX_REQUESTS_PER_SECOND = 200  # for each role, so that one screen cannot lock out another
ASSET_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

# aiohttp logs a malformed request with its text, which may hold a token. Faults in handlers still show.
_log = logging.getLogger(__name__)
_log.addFilter(lambda record: not record.exc_info or not isinstance(record.exc_info[1], HttpProcessingError))


class Site:
    """Add pages, routes and assets, then `async with site.serving():`."""

    def __init__(self, settings: PageSettings) -> None:
        self._settings = settings
        self._guard = Guard(settings)
        self._port = settings.port
        self._second, self._requests = 0, Counter[str]()
        self._app = web.Application(middlewares=[self._check_place], client_max_size=MAX_REQUEST_BYTES)
        self._app.on_response_prepare.append(_add_headers)
        self.add_assets("/web", Path(__file__).with_name("static"))

    def add_assets(self, prefix: str, folder: Path) -> None:
        """Serve the folder's scripts, styles and icons, which hold no one's data."""
        for file in folder.iterdir():
            if file.suffix in ASSET_TYPES:
                self._app.router.add_get(f"{prefix}/{file.name}", _file_handler(file, ASSET_TYPES[file.suffix]))

    def add_page(self, path: str, file: Path, role: str, *more_roles: str) -> None:
        self.add_route("GET", path, _file_handler(file, "text/html"), role, *more_roles)

    def add_route(self, method: str, path: str, handler: Handler, role: str, *more_roles: str) -> None:
        """Only a request with the token of one of these roles reaches `handler`."""

        async def guarded(request: web.Request) -> web.StreamResponse:
            self._count_request(self._guard.check_token(request, (role, *more_roles)))
            return await handler(request)

        self._app.router.add_route(method, path, guarded)

    def address(self, path: str, role: str) -> str:
        """What to open in a browser, once the site is serving."""
        host = self._settings.host
        if host in ("0.0.0.0", "::"):
            host = self._settings.names[0] if self._settings.names else "localhost"
        scheme = "https" if self._guard.tls else "http"
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{self._port}{path}?token={self._guard.token(role)}"

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        listener = self._listen()
        self._port = listener.getsockname()[1]
        # No access log: it would hold the tokens.
        runner = web.AppRunner(self._app, access_log=None, logger=_log, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener, ssl_context=self._guard.tls).start()
            yield
        finally:
            await runner.cleanup()

    def _listen(self) -> socket.socket:
        host, port = self._settings.host, self._settings.port
        try:
            family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            return socket.create_server(address[:2], family=family)
        except OSError as error:
            cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
            raise IrisgateError(f"cannot serve pages on {host} port {port}: {cause}") from error

    @web.middleware
    async def _check_place(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._guard.check_place(request)
        return await handler(request)

    def _count_request(self, role: str) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._requests = second, Counter()
        self._requests[role] += 1
        if self._requests[role] > MAX_REQUESTS_PER_SECOND:
            raise web.HTTPTooManyRequests(text=f"More than {MAX_REQUESTS_PER_SECOND} requests a second.")


def _file_handler(file: Path, content_type: str) -> Handler:
    body = file.read_bytes()

    async def handler(_: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8")

    return handler


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
