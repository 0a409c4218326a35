import io
from types import SimpleNamespace

from irisgate.cli import run_view
from irisgate.cli.work_progress import LOG_SECONDS


def test_a_slow_start_is_not_reported_as_waiting(monkeypatch):
    clock, said = SimpleNamespace(now=0.0), []
    monkeypatch.setattr(run_view, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(run_view.log, "info", lambda text, **_: said.append(text))
    status = dict.fromkeys(run_view.LOGGED) | {"state": "waiting"}
    view = run_view.RunView(False, io.StringIO())
    clock.now += 3 * LOG_SECONDS
    with view:
        view.show(dict(status))
        assert said == []
        clock.now += LOG_SECONDS
        view.show(dict(status))
        assert len(said) == 1 and "waiting" in said[0]
