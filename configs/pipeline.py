"""Settings for what happens to one frame."""

from typing import Annotated, Literal

from msgspec import Meta

from .section import Section

MethodName = Literal["hybrid", "pull-push", "contour-segments", "roi-clustering", "agents", "daugman", "wildes"]
EncoderName = Literal["gabor", "ordinal", "open-iris", "none"]


class PipelineSettings(Section, frozen=True):
    method: MethodName = "hybrid"
    encoder: EncoderName = "gabor"
    # The most frames between scans of the whole picture: the longest wait for a second eye.
    scan_interval: Annotated[int, Meta(ge=1)] = 10
