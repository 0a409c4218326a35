"""The display: a stream, shown on a page in the browser."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...configs.settings import Settings
from ...pipeline.stream.subscriber import Subscriber
from ..web.feed import Feed
from ..web.site import Site
from .scene import Scene

STATIC = Path(__file__).with_name("static")
TOPICS = ("preview", "result", "status", "end")
ROLE = "viewer"
# Messages are taken in rounds, which costs far less than waking for each.
ROUND_SECONDS, IDLE_ROUND_SECONDS = 1 / 60, 0.05
ROUND_MESSAGES = 500  # so that a flood leaves the pages their turn


def run_display(endpoint: str, settings: Settings, *, linger: bool, ready: Callable[[str], None]) -> None:
    """Calls `ready` with the page's address. Returns when the stream ends or, with `linger`, when told to stop."""
    site = Site(settings.pages)
    with Subscriber(endpoint, TOPICS, settings=settings.stream) as subscriber:
        asyncio.run(_serve(site, subscriber, Scene(settings.quality), linger, ready))


async def _serve(site: Site, subscriber: Subscriber, scene: Scene, linger: bool, ready: Callable[[str], None]) -> None:
    feed, stop = Feed(scene.describe), asyncio.Event()
    site.add_assets("/display", STATIC)
    site.add_page("/", STATIC / "index.html", ROLE)
    site.add_route("GET", "/feed", feed.handle, ROLE)
    with suppress(NotImplementedError):  # Windows
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    async with site.serving():
        ready(site.address("/", ROLE))
        while not stop.is_set() and (linger or not scene.end):
            await asyncio.sleep(ROUND_SECONDS if scene.is_flowing() else IDLE_ROUND_SECONDS)
            if _take_messages(subscriber, scene) | scene.note_silence(subscriber.silence):
                feed.changed()
        await feed.close()


def _take_messages(subscriber: Subscriber, scene: Scene) -> bool:
    taken = 0
    while taken < ROUND_MESSAGES and (message := subscriber.receive()):
        scene.take(message)
        taken += 1
    return taken > 0
