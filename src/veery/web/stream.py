"""Sends a page the feed's items, and then each change.

It is a WebSocket, as a browser opens only six plain connections to a server for all its tabs.
Nothing is queued: a slow page gets what differs from the last that it was sent.
"""

import asyncio
import json
import time
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from veery.model.loose import Json
from veery.web.access import Access
from veery.web.feed import Feed

MAX_PAGES = 50
HEARTBEAT_S = 10
SIGNED_OUT, TOO_MANY = 4401, 4429


class Streams:
    def __init__(self, feed: Feed, access: Access, about: Json) -> None:
        """`about` goes into the first message."""
        self._feed, self._access, self._about = feed, access, about
        self._open = 0

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        if self._open >= MAX_PAGES:
            return await socket.close(TOO_MANY)
        self._open += 1
        sending = asyncio.create_task(self._send(socket))
        try:
            await socket.receive()  # a page says nothing, so this is its end
        finally:
            self._open -= 1
            sending.cancel()

    async def _send(self, socket: WebSocket) -> None:
        feed, sent, sent_at, about = self._feed, dict[str, str](), 0.0, {"about": self._about}
        with suppress(WebSocketDisconnect, RuntimeError):  # the page has gone meanwhile
            while self._access.admits(socket):
                changed, items = feed.changed, feed.items
                if items != sent or time.monotonic() - sent_at >= HEARTBEAT_S:
                    times = {"now": time.time(), "scanned_at": feed.scanned_at}
                    await socket.send_text(_message(about | times, sent, items))
                    sent, sent_at, about = items, time.monotonic(), {}
                with suppress(TimeoutError):
                    async with asyncio.timeout(sent_at + HEARTBEAT_S - time.monotonic()):
                        await changed.wait()
            await socket.close(SIGNED_OUT)


def _message(fields: Json, sent: dict[str, str], items: dict[str, str]) -> str:
    """An item that has gone is null."""
    changes = {key: item for key, item in items.items() if sent.get(key) != item}
    changes |= dict.fromkeys(sent.keys() - items.keys(), "null")
    listed = ",".join(f"{json.dumps(key)}:{item}" for key, item in changes.items())
    return f'{json.dumps(fields)[:-1]},"items":{{{listed}}}}}'
