import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...errors import IrisgateError
from ..gallery_options import GalleryFile, Json, Person, Replace
from ..pipeline_options import Config, Overwrite
from ..stream_options import Key, ServerKey
from ..work_progress import say

if TYPE_CHECKING:
    from ...sinks.gallery.gallery import Gallery

command = typer.Typer(help="List, remove, export and import enrolled people.", no_args_is_help=True)


@command.command("list")
def list_eyes(gallery_file: GalleryFile, as_json: Json = False) -> None:
    """Show each enrolled eye."""
    with _opened(gallery_file) as gallery:
        eyes, conflicts = gallery.listing(), gallery.outbox.conflicts()
    if as_json:
        print(json.dumps([eye._asdict() for eye in eyes]))
    else:
        _print_rows((eye.enrolled, f"{eye.side or 'unknown':7}", eye.version, eye.id) for eye in eyes)
        say(f"people: {len({eye.id for eye in eyes}):,}; eyes: {len(eyes):,}")
    for person, refusal in conflicts.items():
        say(f"the matcher refused {person}: {refusal}")


@command.command()
def remove(person: Person, gallery_file: GalleryFile) -> None:
    """Erase a person's templates for good."""
    with _opened(gallery_file) as gallery:
        if not (count := gallery.remove(person)):
            raise IrisgateError(f"{person} is not in {gallery_file}")
    print(f"removed {person}: {count} eye{'s' * (count > 1)}")


@command.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The JSON lines to write.")],
    gallery_file: GalleryFile,
    form: Annotated[Literal["irisgate", "open-iris"], typer.Option("--format", help="Whose format.")] = "irisgate",
    overwrite: Overwrite = False,
) -> None:
    """Write every enrolled eye, with its templates, to a file."""
    from ...sinks.gallery.export import export_gallery

    with _opened(gallery_file) as gallery:
        say(f"eyes exported to {file}: {export_gallery(gallery.database, file, form == 'open-iris', overwrite):,}")


@command.command("import")
def import_eyes(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Exports, open-iris templates, or folders.")],
    gallery_file: GalleryFile,
    person: Annotated[
        str | None, typer.Option("--id", help="For a template with no ID. Default: its file's name.")
    ] = None,
    eye: Annotated[Literal["left", "right"] | None, typer.Option(help="For a template with no side.")] = None,
    replace: Replace = False,
    distinct: Annotated[
        bool, typer.Option("--distinct", help="These eyes are known to differ from each other.")
    ] = False,
    config: Config = None,
) -> None:
    """Add the eyes of an export, or open-iris's serialised templates: all of them, or none."""
    from ...sinks.gallery.importing import files_to_import, import_files

    files = files_to_import(paths)
    with _opened(gallery_file, config, draft=True) as gallery:
        count, added = import_files(gallery, files, person, eye, replace, distinct)
        gallery.keep()
    print(f"eyes imported: {added:,}" + f"; there already: {count - added:,}" * (added < count))


@command.command()
def audit(gallery_file: GalleryFile, as_json: Json = False) -> None:
    """Show what was enrolled, refused, replaced and removed, and when."""
    with _opened(gallery_file) as gallery:
        log = gallery.audit()
    if as_json:
        print(json.dumps(log))
    else:
        _print_rows((row["time"], f"{row['action']:7}", row["id"], row["side"] or row["detail"] or "") for row in log)


@command.command()
def send(
    gallery_file: GalleryFile,
    matcher: Annotated[str, typer.Option(metavar="ENDPOINT", help="Where `irisgate matcher` listens.")],
    key: Key = None,
    server_key: ServerKey = None,
    config: Config = None,
) -> None:
    """Deliver the changes that a matcher has not had yet, as a kiosk does while it runs."""
    from ...configs.settings import load_settings
    from ...sinks.matcher.client import MatcherClient
    from ...sinks.matcher.courier import deliver_oldest

    stream = load_settings(config, stream={"key": key, "server_key": server_key}).stream
    with _opened(gallery_file) as gallery, closing(MatcherClient(matcher, stream)) as client:
        print(f"changes delivered: {sum(iter(lambda: deliver_oldest(gallery.outbox, client), False)):,}")
        if conflicts := gallery.outbox.conflicts():
            raise IrisgateError(f"the matcher refused {len(conflicts):,} of the people; `gallery list` says why")


@contextmanager
def _opened(path: Path, config: str | None = None, draft: bool = False) -> Iterator["Gallery"]:
    from ...configs.settings import load_settings
    from ...pipeline.stream.warming import announce_compiling

    with announce_compiling(say):
        from ...sinks.gallery.gallery import Gallery

        with Gallery(path, load_settings(config).identity.false_accept_rate, create=False, draft=draft) as gallery:
            yield gallery


def _print_rows(rows: Iterable[tuple[str, ...]]) -> None:
    for row in rows:
        print("  ".join(row))
