"""Makes templates from a stream's frames: for another encoder, or to take that work to another machine."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from ..capture.formats.line_file import LineFile
from ..configs.settings import Settings
from ..errors import InputError, IrisgateError
from ..pipeline.eye import Eye
from ..pipeline.process import warm_up
from ..pipeline.stream.publisher import Publisher
from ..pipeline.stream.sockets import Sockets
from ..pipeline.stream.subscriber import Subscriber, are_of_one_frame
from ..pipeline.stream.warming import announce_compiling
from ..pipeline.stream.wire import Draft, Message, template_draft, template_line
from ..pipeline.templates.encoders import make_template


def encode_stream(
    endpoint: str,
    settings: Settings,
    out: Path | None,
    overwrite: bool,
    publish: str | None,
    say: Callable[[str], None],
) -> int:
    """Returns the number of templates. A file that lacks missed frames is kept, and then an error."""
    encoder = settings.pipeline.encoder
    if encoder == "none":
        raise InputError("the encoder sink needs an encoder other than none")
    with announce_compiling(say):
        warm_up(settings.pipeline)
    with ExitStack() as stack:
        publisher = None
        if publish:
            publisher = Publisher(stack.enter_context(Sockets(settings.stream.for_listening(publish))), publish)
        topics = ("frame", "result", "status")
        subscriber = stack.enter_context(Subscriber(endpoint, topics, settings=settings.stream))
        file = out and stack.enter_context(closing(LineFile(out, overwrite)))
        frame, made, unpaired = None, 0, 0
        for message in subscriber:
            drafts: list[Draft] = []
            if message.topic == "frame":
                frame = message
            elif message.topic == "status":
                drafts = [Draft("status", message.content())]
            elif frame and are_of_one_frame(frame, message):
                drafts = _templates(frame, message, settings)
                made += len(drafts)
            elif frame:
                unpaired += 1
            if file and message.topic == "result":
                for draft in drafts:
                    file.add_json(template_line(draft))
                file.flush()
            if publisher:
                publisher.service(set(publisher.sockets), time.monotonic())
                for draft in drafts:
                    publisher.publish(draft)
        if publisher and subscriber.end:
            publisher.end(subscriber.end.fields["outcome"], subscriber.end.fields["error"])
        if missed := subscriber.missed["result"] + unpaired:
            news = f"the encoder fell behind and missed {missed:,} frames; on a file, `run --wait-for 1` waits for it"
            if file:
                raise IrisgateError(news)
            say(news)
        subscriber.raise_if_failed()
        return made


def _templates(frame: Message, result: Message, settings: Settings) -> list[Draft]:
    grey, mask, drafts = frame.to_frame().grey(), frame.mask(), []
    for index, fields in enumerate(result.fields["eyes"]):
        try:
            eye = Eye.from_map(fields, mask)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"frame {result.fields['frame']} has an eye that this release cannot read") from error
        drafts.append(template_draft(result.fields, index, make_template(grey, eye, settings.pipeline.encoder)))
    return drafts
