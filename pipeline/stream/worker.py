"""A worker process: a slot and the gate's detections in, a result out. It keeps no state."""

from pathlib import Path

from ...capture.channel import Channel
from ...capture.slots import Slots
from ...configs.pipeline import PipelineSettings
from ..gate.verdict import Detection, Verdict
from ..process import process, warm_up
from .outcome import Finding


def work(channel: Channel, folder: Path, settings: PipelineSettings) -> None:
    slots = Slots(folder)
    warm_up(settings)
    channel.send("ready")
    while True:
        for slot, header, detections, with_masks in channel.receive():
            verdict = Verdict(tuple(Detection(*detection) for detection in detections))
            channel.send("result", *Finding.of(process(slots.frame(slot, header), settings, verdict), with_masks))
