"""The newest state, sent to each page as fast as it draws and no faster. The page's half is `follow` in live.js."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import WSMsgType, web

MAX_PAGES = 32
MAX_UPDATES_PER_SECOND = 30
MAX_MESSAGE_BYTES = 1024  # a page only ever says that it is ready
PARTING_SECONDS = 0.5


class Feed:
    """`describe` returns the state as JSON values; bytes become base64. It runs only when a page wants news.

    Use a feed from the event loop's thread; from another, `loop.call_soon_threadsafe(feed.changed)`.
    """

    def __init__(self, describe: Callable[[], Any]) -> None:
        self._describe = describe
        self._text: bytes | None = None
        self._pages: dict[web.WebSocketResponse, asyncio.Event] = {}

    def changed(self) -> None:
        self._text = None
        for news in self._pages.values():
            news.set()

    async def handle(self, request: web.Request) -> web.WebSocketResponse:
        """The handler of a GET route."""
        if len(self._pages) >= MAX_PAGES:
            raise web.HTTPServiceUnavailable(text=f"More than {MAX_PAGES} pages are open.")
        page = web.WebSocketResponse(heartbeat=20, max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await page.prepare(request)
        self._pages[page], ready = asyncio.Event(), asyncio.Event()
        sender = asyncio.create_task(self._keep_sending(page, self._pages[page], ready))
        try:
            async for _ in page:
                ready.set()
                await asyncio.sleep(1 / MAX_UPDATES_PER_SECOND)
        finally:
            sender.cancel()
            del self._pages[page]
        return page

    async def close(self) -> None:
        """Leave every page showing the final state."""

        async def part(page: web.WebSocketResponse) -> None:
            await self._send(page)
            await page.close()

        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(part, list(self._pages))), PARTING_SECONDS)

    async def _keep_sending(self, page: web.WebSocketResponse, news: asyncio.Event, ready: asyncio.Event) -> None:
        while True:
            news.clear()
            ready.clear()
            await self._send(page)
            await ready.wait()
            await news.wait()

    async def _send(self, page: web.WebSocketResponse) -> None:
        self._text = self._text or msgspec.json.encode(self._describe())
        with suppress(ConnectionError):
            await page.send_frame(self._text, WSMsgType.TEXT)
