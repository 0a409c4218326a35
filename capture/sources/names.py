"""A source's name as it may be shown and stored: printable, and without passwords."""

import os
import re
from pathlib import Path
from urllib.parse import quote

URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
# Up to the last @, since people paste passwords with @, / and # unescaped. A mistyped scheme must not expose one.
LOGIN = re.compile(r"^(?P<scheme>[a-z][a-z0-9+.-]+:/+)?(?P<login>.*)@", re.IGNORECASE | re.DOTALL)
# Many cameras take the login in the query or the path: ?user=admin&pwd=..., /user=admin_password=...
SECRET_FIELD = re.compile(r"((?:pass|pwd|pas|psw|pw|secret|token|key|auth|sig|credential)[\w-]*=)[^&]*", re.IGNORECASE)
HOST_THEN_PATH = re.compile(r"(\[[^\]]*\]|[^:/?#@]+)(:\d{1,5})?/")


def is_url(spec: str) -> bool:
    return bool(URL.match(spec))


def source_name(spec: str | Path) -> str:
    name = os.fsencode(spec).decode(errors="backslashreplace")
    if isinstance(spec, Path) or (not is_url(spec) and (":" not in spec[2:] or os.path.lexists(spec))):
        return name
    # A secret field may itself hold an @, and a password may look like a field: hide whatever either reading would.
    login = LOGIN.match(name)
    if login is None:
        return SECRET_FIELD.sub(r"\1***", name)
    scheme, rest = login["scheme"] or "", name[login.end() :]
    if SECRET_FIELD.search(login["login"].rpartition("&")[2]) and re.search(r"[/?]", login["login"]):
        rest = "***"
    return scheme + SECRET_FIELD.sub(r"\1***", rest)


def escape_login(url: str) -> str:
    """Escape a password as typed, so that no part of it is taken for the host and sent to a name server."""
    login = LOGIN.match(url)
    if login is None or (HOST_THEN_PATH.match(login["login"].rpartition("@")[2]) and "@" not in login["login"]):
        return url
    return f"{login['scheme']}{quote(login['login'], safe=':%')}@{url[login.end() :]}"
