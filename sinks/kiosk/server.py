"""The kiosk: a thread that watches the source, and a site with the two screens."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Literal

import msgspec
from aiohttp import web

from ...configs.settings import Settings
from ...errors import IrisgateError
from ...pipeline.stream.watch import watch
from ..enrollment.samples import samples_of
from ..web.feed import Feed
from ..web.site import Site
from .coaching import Coach
from .desk import Desk, Eyes
from .registry import Registry
from .screens import Scene, operator_screen, person_screen

STATIC = Path(__file__).with_name("static")


class Command(msgspec.Struct, forbid_unknown_fields=True):
    action: Literal["start", "confirm", "retry", "save", "identify", "cancel", "remove", "people"]
    id: str = ""
    eyes: Eyes = "both"
    replace: bool = False


class Kiosk:
    def __init__(self, spec: str, registry: Registry, settings: Settings) -> None:
        self._spec, self._registry, self._settings = spec, registry, settings
        self._desk, self._scene = Desk(registry, settings), Scene(problem="starting")
        self._stopping = threading.Event()
        self._feeds = {
            "person": Feed(lambda: person_screen(self._desk, self._scene)),
            "operator": Feed(lambda: operator_screen(self._desk, self._scene, settings.quality)),
        }

    async def serve(self, announce: Callable[[str, str], None]) -> None:
        """Until it is stopped or the source ends. `announce` gets each screen's role and address."""
        site, pages = Site(self._settings.pages), {"person": "/", "operator": "/operator"}
        site.add_assets("/kiosk", STATIC)
        site.add_route("POST", "/operator/command", self._obey, "operator")
        for role, path in pages.items():
            site.add_page(path, STATIC / f"{role}.html", role)
            site.add_route("GET", f"/{role}/feed", self._feeds[role].handle, role)
        loop = asyncio.get_running_loop()

        def announce_all() -> None:
            self._registry.gallery.keep()  # the port is ours and the source is open
            for role, path in pages.items():
                announce(role, site.address(path, role))

        async with site.serving():
            try:
                await asyncio.to_thread(self._watch, announce_all, lambda: loop.call_soon_threadsafe(self._changed))
            finally:
                self._stopping.set()
                await asyncio.gather(*(feed.close() for feed in self._feeds.values()))

    def stop(self) -> None:
        self._stopping.set()

    def _watch(self, opened: Callable[[], None], changed: Callable[[], object]) -> None:
        coach = Coach(self._settings.quality)
        with closing(watch(self._spec, self._settings)) as sightings:
            for count, (frame, result, problem) in enumerate(sightings):
                if self._stopping.is_set():
                    return
                if not count:
                    opened()
                self._desk.see(frame, result, problem)
                if frame and result:
                    samples = samples_of(frame, result, self._settings)
                    self._scene = Scene(frame, result, tuple(samples), coach.instruct(result, samples))
                elif problem:
                    self._scene = Scene(problem=problem)
                changed()

    def _changed(self) -> None:
        for feed in self._feeds.values():
            feed.changed()

    async def _obey(self, request: web.Request) -> web.Response:
        try:
            command = msgspec.json.decode(await request.read(), type=Command)
            reply = await asyncio.to_thread(self._act, command)
        except (msgspec.DecodeError, UnicodeError, IrisgateError) as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        self._changed()
        return web.json_response(reply)

    def _act(self, command: Command) -> object:
        if command.action == "people":
            return self._registry.describe(command.id.strip())
        if command.action == "start":
            self._desk.start(command.id, command.eyes, command.replace)
        elif command.action == "remove":
            self._desk.remove(command.id)
        else:
            getattr(self._desk, command.action)()
        return {"phase": self._desk.state.phase}
