"""Settings for enrollment, identification and the matcher."""

from typing import Annotated

from msgspec import Meta

from .quality import ProbeLimits
from .section import Section
from .source import IsoForm

Seconds = Annotated[float, Meta(gt=0, le=3600)]


class IdentitySettings(Section, frozen=True):
    # The chance that one attempt by a stranger matches anyone in the gallery.
    false_accept_rate: Annotated[float, Meta(ge=1e-12, le=0.01)] = 1e-4
    # The most templates that one attempt may search with.
    probes: Annotated[int, Meta(ge=2, le=32)] = 6
    # On the source's clock, from the first frame of an attempt.
    timeout: Seconds = 20.0
    # How long an enrollment watches the eye, to choose among its frames and to notice a change of person.
    watch: Seconds = 1.5
    # Frames of good quality that must match each other before an eye is enrolled.
    min_frames: Annotated[int, Meta(ge=1, le=10)] = 3
    iso_form: IsoForm = "vga"
    # Requests that the matcher answers for one client in one second.
    request_rate: Annotated[int, Meta(ge=1)] = 2000
    probe_quality: ProbeLimits = ProbeLimits()
