"""All settings, from a preset or a TOML file, with a command's options on top."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from ..errors import InputError
from .identity import IdentitySettings
from .pages import PageSettings
from .pipeline import PipelineSettings
from .quality import QualityLimits
from .section import Section
from .source import SourceSettings
from .stream import StreamSettings

PRESETS = Path(__file__).with_name("presets")


class Settings(Section, frozen=True):
    source: SourceSettings = SourceSettings()
    pipeline: PipelineSettings = PipelineSettings()
    stream: StreamSettings = StreamSettings()
    pages: PageSettings = PageSettings()
    quality: QualityLimits = QualityLimits()
    identity: IdentitySettings = IdentitySettings()


def load_settings(preset_or_file: str | None = None, **options: dict[str, Any]) -> Settings:
    """`options` maps a section to values that override it; None stands for an option that was not given."""
    tables = _read_tables(preset_or_file) if preset_or_file else {}
    merged = msgspec.to_builtins(_validated(tables, f"{preset_or_file}: "))
    for section, values in options.items():
        merged[section].update({key: value for key, value in values.items() if value is not None})
    return _validated(merged, "")


def _read_tables(preset_or_file: str) -> dict[str, Any]:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = presets.get(preset_or_file, Path(preset_or_file))
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give a TOML file or a preset ({', '.join(presets)})") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def _validated(tables: dict[str, Any], origin: str) -> Settings:
    try:
        return msgspec.convert(tables, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"{origin}bad setting: {str(error).replace('`$.', '`')}{_hint(str(error))}") from error


def _hint(message: str) -> str:
    """msgspec names a key that is out of place, or a value that is not on its list, but not the place or the list."""
    if key := re.search(r"unknown field `(\w+)`", message):
        homes = [f"[{name}]" for name, table in get_type_hints(Settings).items() if key[1] in table.__struct_fields__]
        return f"; it belongs under {' or '.join(homes)}" if homes else ""
    place = re.search(r"`\$\.(\w+)\.(\w+)`$", message)
    kind = get_type_hints(get_type_hints(Settings)[place[1]])[place[2]] if place else None
    return f"; choose one of {', '.join(map(str, get_args(kind)))}" if get_origin(kind) is Literal else ""
