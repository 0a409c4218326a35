"""Templates and eyes as they are written in an export (JSON, bytes as base64) and sent to a matcher (msgpack)."""

from typing import Annotated, Self

import msgspec
from msgspec import Meta

from ...capture.frame import Side
from ...pipeline.templates.template import Template
from .entries import MAX_TEMPLATES_PER_EYE, EyeEntry, new_key, now

Word = Annotated[str, Meta(min_length=1, max_length=64, pattern=r"^[\w.:+-]+\Z")]
Number = Annotated[float, Meta(ge=-1e300, le=1e300)]


class TemplateRecord(msgspec.Struct):
    version: str
    code: bytes
    mask: bytes

    @classmethod
    def of(cls, template: Template) -> Self:
        return cls(template.version, template.code.tobytes(), template.mask.tobytes())

    def template(self) -> Template:
        return Template.from_bytes(self.version, self.code, self.mask)


class EyeRecord(msgspec.Struct, kw_only=True):
    side: Side | None = None
    key: Word = msgspec.field(default_factory=new_key)
    enrolled: Annotated[str, Meta(pattern=r"^[ -~]{1,64}\Z")] = msgspec.field(default_factory=now)
    quality: Annotated[dict[Word, Number], Meta(max_length=64)] = {}
    orientation: Annotated[dict[Word, Word | int | bool | None], Meta(max_length=16)] = {}
    templates: Annotated[list[TemplateRecord], Meta(min_length=1, max_length=MAX_TEMPLATES_PER_EYE)]

    @classmethod
    def of(cls, entry: EyeEntry, **more: str) -> Self:
        templates = [TemplateRecord.of(template) for template in entry.templates]
        same = {name: getattr(entry, name) for name in ("side", "key", "enrolled", "quality", "orientation")}
        return cls(templates=templates, **same, **more)  # pyright: ignore[reportArgumentType]

    def entry(self) -> EyeEntry:
        templates = tuple(record.template() for record in self.templates)
        return EyeEntry(templates, self.side, self.quality, self.orientation, self.key, self.enrolled)
