"""What `identify` and `verify` share."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import typer

from ..errors import IrisgateError
from .work_progress import say


def recognise(
    person: str | None, source: str, gallery_file: Path, as_json: bool, config: str | None, /, **options: dict[str, Any]
) -> None:
    """Verify `person`, or identify if that is None. Print the decision, and exit with 0 only on a match."""
    try:
        decision = _decide(person, source, gallery_file, config, options)
    except (IrisgateError, OSError, KeyboardInterrupt) as error:
        if as_json:
            unknown = dict.fromkeys(("id", "score", "threshold", "side"))
            print(json.dumps({"outcome": "error", **unknown, "detail": str(error) or "interrupted"}))
        raise
    if as_json:
        print(json.dumps(decision))
    else:
        score, threshold = decision["score"], decision["threshold"]
        figures = "" if score is None else f"(score {score:.3f}, threshold {threshold:.3f})"
        print(*filter(None, (decision["outcome"], decision["id"], figures)))
    if decision["detail"]:
        say(decision["detail"])
    raise typer.Exit(decision["outcome"] != "match")


def _decide(
    person: str | None, source: str, gallery_file: Path, config: str | None, options: dict[str, dict[str, Any]]
) -> dict[str, Any]:
    from ..configs.settings import load_settings
    from ..pipeline.stream.warming import announce_compiling

    settings = load_settings(config, **options)
    with announce_compiling(say):
        from ..sinks.enrollment.attempts import suited_to, viewing
        from ..sinks.enrollment.recognition import Recognition
        from ..sinks.gallery.gallery import Gallery

        with Gallery(gallery_file, settings.identity.false_accept_rate, create=False) as gallery:
            settings = suited_to(gallery, settings)
            search = gallery.identify if person is None else partial(gallery.verify, person)
            with viewing(source, settings, say) as view:
                return view.run(Recognition(settings, search)).to_map()
