"""`genicam:N` or `genicam:SERIAL`: GigE and USB3 Vision cameras, through Basler's pylon."""

import os
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...configs.source import SourceSettings
from ...errors import InputError, IrisgateError
from ..frame import Frame
from ..pixels import frame_from_array
from ..source import Source
from .depth import LIVE_LOOKAHEAD, with_steady_depth
from .readback import CameraClock, ignored_settings

try:
    from pypylon import genicam, pylon
except ImportError as error:
    raise InputError('GenICam cameras need an extra: pip install ".[genicam]" in a clone of irisgate') from error

DEPTHS = {f"Mono{bits}": bits for bits in (8, 10, 12, 14, 16)}
# Each setting's feature, in the order of setting: its standard name, and then that of older GigE cameras.
FEATURES = {
    "pixel_format": ("PixelFormat",),
    "width": ("Width",),
    "height": ("Height",),
    "exposure": ("ExposureTime", "ExposureTimeAbs"),
    "gain": ("Gain", "GainRaw"),
    "rate": ("AcquisitionFrameRate", "AcquisitionFrameRateAbs"),
}
# What must be set first, or the camera overrides the value.
SWITCHES = {
    "exposure": ("ExposureAuto", "Off"),
    "gain": ("GainAuto", "Off"),
    "rate": ("AcquisitionFrameRateEnable", True),
}
NANOSECOND_TICKS = 1e9  # USB3 Vision's clock; GigE cameras state their own


def open_genicam(spec: str, settings: SourceSettings) -> Source:
    if settings.pixel_format not in (None, *DEPTHS):
        raise InputError(f"{spec} takes the pixel formats {', '.join(DEPTHS)}, not {settings.pixel_format}")
    try:
        camera = pylon.InstantCamera(pylon.TlFactory.GetInstance().CreateDevice(_find(spec)))
        camera.Open()
        _configure(camera, settings)
        actual = {setting: _read(camera, *names) for setting, names in FEATURES.items()}
    except genicam.GenericException as error:
        raise IrisgateError(f"{spec} could not be opened: {_cause(error)}") from error
    if actual["pixel_format"] not in DEPTHS:
        camera.Close()
        raise InputError(f"{spec} gives {actual['pixel_format']}, and a monochrome format is needed")
    warnings = ignored_settings(spec, settings, actual)
    frames = _frames(camera, spec, settings.bits or DEPTHS[actual["pixel_format"]], settings.timeout)
    if settings.bits is None:
        frames = with_steady_depth(frames, warnings, LIVE_LOOKAHEAD)
    return Source(spec, frames, live=True, reconnects=True, details=actual, warnings=warnings)


def list_cameras() -> list[dict[str, Any]]:
    return [{"source": f"genicam:{device.GetSerialNumber()}", "name": device.GetModelName()} for device in _devices()]


def _devices() -> list[Any]:
    factory = pylon.TlFactory.GetInstance()
    # With pylon's emulator on, a trial run must not take a real camera, nor broadcast on the network to find one.
    finder = factory.CreateTl("BaslerCamEmu") if os.environ.get("PYLON_CAMEMU") else factory
    return list(finder.EnumerateDevices())


def _find(spec: str) -> Any:
    devices = _devices()
    by_name = {str(index): device for index, device in enumerate(devices)}
    by_name |= {device.GetSerialNumber(): device for device in devices}
    if (device := by_name.get(spec.removeprefix("genicam:"))) is None:
        raise InputError(f"{spec} was not found; `irisgate cameras` lists cameras")
    return device


def _configure(camera: Any, settings: SourceSettings) -> None:
    if settings.genicam_features:
        try:
            pylon.FeaturePersistence.Load(settings.genicam_features, camera.GetNodeMap(), True)
        except genicam.GenericException as error:
            raise InputError(f"{settings.genicam_features} could not be applied: {_cause(error)}") from error
    if _read(camera, "PixelFormat") not in DEPTHS:
        _write(camera, "Mono8", "PixelFormat")
    for setting, names in FEATURES.items():
        if (value := getattr(settings, setting)) is not None:
            if setting in SWITCHES:
                switch, position = SWITCHES[setting]
                _write(camera, position, switch)
            _write(camera, value, *names)


def _feature(camera: Any, *names: str) -> Any:
    nodes = camera.GetNodeMap()
    return next((feature for name in names if (feature := nodes.GetNode(name)).IsReadable()), None)


def _read(camera: Any, *names: str) -> Any:
    feature = _feature(camera, *names)
    return None if feature is None else feature.Value


def _write(camera: Any, value: Any, *names: str) -> None:
    """A value that the camera refuses shows when it is read back."""
    if (feature := _feature(camera, *names)) is not None:
        with suppress(genicam.GenericException):
            feature.Value = type(feature.Value)(value)


def _frames(camera: Any, name: str, bits: int, timeout: float) -> Generator[Frame]:
    clock, number = CameraClock(), 0
    try:
        ticks = _read(camera, "GevTimestampTickFrequency") or NANOSECOND_TICKS
        camera.StartGrabbing(pylon.GrabStrategy_OneByOne)
        while True:
            with camera.RetrieveResult(int(1000 * timeout), pylon.TimeoutHandling_ThrowException) as grab:
                if not grab.GrabSucceeded():  # packets of this frame were lost
                    continue
                time, time_source = clock.time_of(grab.TimeStamp / ticks)
                frame = frame_from_array(grab.Array, bits)
            yield replace(frame, source=name, number=number, time=time, time_source=time_source, reset=not number)
            number += 1
    except genicam.GenericException as error:
        raise IrisgateError(f"{name} stopped giving frames: {_cause(error)}") from error
    finally:
        camera.DestroyDevice()


def _cause(error: Exception) -> str:
    """pylon adds the C++ file and line after " : "."""
    return " ".join(str(error).split(" : ")[0].split())
