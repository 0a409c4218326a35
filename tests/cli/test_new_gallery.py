"""A command that would make a gallery, and fails, leaves none."""

import signal
import socket
from contextlib import nullcontext

import pytest

from irisgate.cli.main import build_app
from irisgate.errors import IrisgateError


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("kiosk demo --port PORT", "in use"),
        ("kiosk demo --matcher nowhere", "not an endpoint"),
        ("kiosk demo --encoder none", "makes no templates"),
        ("matcher --listen tcp://127.0.0.1:PORT", "in use"),
        ("matcher --jsonl notes.json", "already exists"),
        ("gallery import notes.json", "not JSON"),
    ],
)
def test_a_refused_command_leaves_no_gallery(arguments, cause, tmp_path, monkeypatch):
    # In this process, since a new one would spend a second on each. Its signals and logging stay as they are.
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    for command in ("irisgate.cli.commands.kiosk", "irisgate.cli.commands.matcher"):
        monkeypatch.setattr(f"{command}.logging_to_stderr", nullcontext)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.json").write_text("words")
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(IrisgateError, match=cause):
        words = arguments.replace("PORT", str(busy.getsockname()[1])).split()
        build_app()([*words, "--gallery", "new.db"], standalone_mode=False)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.json"]
