"""Settings for how a source is read."""

from typing import Annotated, Literal

from msgspec import Meta

from .section import Section

Flip = Literal["none", "horizontal", "vertical", "both"]
Rotation = Literal[0, 90, 180, 270]
PixelFormat = Literal["GREY", "Y16", "MJPEG", "YUYV", "Mono8", "Mono10", "Mono12", "Mono14", "Mono16"]
IsoForm = Literal["vga", "cropped", "masked", "mosip", "mosip-auth"]  # of the ISO records that are written
Size = Annotated[int, Meta(ge=1, le=65535)]


class SourceSettings(Section, frozen=True):
    start: Annotated[float, Meta(ge=0)] = 0.0  # seconds after the first frame
    end: Annotated[float, Meta(gt=0)] | None = None  # likewise; a frame at exactly this time is left out
    loop: Annotated[int, Meta(ge=1)] = 1
    realtime: bool = False
    timestamps: str | None = None  # a .npy or CSV file with one time for each frame
    timestamps_column: str | None = None  # its name, or its number from 1
    timestamps_unit: Literal["s", "ms", "us", "ns"] | None = None  # None: as the column's name says, or else seconds

    bits: Annotated[int, Meta(ge=8, le=16)] | None = None  # bits in use in 16-bit pixels
    rotate: Rotation = 0  # clockwise, after the file's own tag
    flip: Flip = "none"  # after `rotate`

    # Asked of a camera, and read back. None leaves the camera's own value.
    width: Size | None = None
    height: Size | None = None
    rate: Annotated[float, Meta(gt=0, le=100_000)] | None = None  # frames a second; also spaces stills in time
    pixel_format: PixelFormat | None = None
    exposure: float | None = None  # in the driver's unit; microseconds for GenICam
    gain: float | None = None
    genicam_features: str | None = None  # a .pfs file saved by pylon, applied before the settings above

    rtsp_transport: Literal["tcp", "udp"] = "tcp"  # UDP loses packets, and a damaged frame is of no use
    ca_file: str | None = None  # certificates to trust for https and rtsps, in place of the system's
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 5.0  # seconds that a stream or GenICam camera may stay silent

    def __post_init__(self) -> None:
        if self.end is not None and self.end <= self.start:
            raise ValueError(f"end ({self.end:g} s) must come after start ({self.start:g} s)")
