"""Settings for the pages in the browser."""

from typing import Annotated

from msgspec import Meta

from .section import Section


class PageSettings(Section, frozen=True):
    host: Annotated[str, Meta(min_length=1)] = "127.0.0.1"  # anything beyond loopback needs a certificate
    port: Annotated[int, Meta(ge=0, le=65535)] = 0  # 0 takes any free one
    certificate: str | None = None  # PEM file; with it, pages are served over TLS
    key: str | None = None  # PEM file, unless the certificate's file holds the key too
    names: tuple[str, ...] = ()  # host names, beyond `host` and localhost, by which browsers reach this machine
    secret_file: str | None = None  # keeps the tokens the same across restarts; made if it is missing
