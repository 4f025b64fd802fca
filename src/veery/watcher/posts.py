"""Posts notifications to ntfy and to a webhook. Each server has its own backlog and thread."""

import json
import os
import queue
import sys
import threading
import time
from contextlib import suppress

from veery.config.keys.watcher import NOTIFY_CHANNELS, POST_DETAIL, POST_URLS
from veery.config.keys.web import URL
from veery.config.settings import Settings
from veery.model import loose
from veery.model.errors import TimedOut
from veery.model.loose import Json
from veery.store.post_failures import FORMAT, PostFailure
from veery.store.web import agent_link
from veery.system import programs
from veery.watcher.channels import Notification
from veery.watcher.post_formats import Post, Request, request_for
from veery.watcher.task import log_once, logging_failures

_SCRIPT = os.path.join(os.path.dirname(__file__), "http_post.py")
_TIMEOUT_S = 10.0
_BACKLOG = 50
_TOO_MANY_REQUESTS = 429
_RETRIES, _USUAL_PAUSE_S, _MAX_PAUSE_S = 2, 5.0, 30.0


def channels_in(settings: Settings) -> list[str]:
    return [channel for channel in POST_URLS if channel in settings.get(NOTIFY_CHANNELS)]


class Posts:
    def __init__(self) -> None:
        self._outboxes: dict[str, _Outbox] = {}

    def send(self, notification: Notification, settings: Settings) -> None:
        """It never waits."""
        for channel in channels_in(settings):
            with logging_failures(channel):
                request = request_for(channel, _post_of(notification, settings), settings)
                if channel not in self._outboxes:
                    self._outboxes[channel] = _Outbox(channel)
                self._outboxes[channel].add(request)


def _post_of(notification: Notification, settings: Settings) -> Post:
    link = agent_link(settings.get(URL), notification.agent.id if notification.agent else "")
    if settings.get(POST_DETAIL):
        return Post(notification.title, notification.body, link)
    return Post(notification.headline, link=link)


class _Outbox:
    """Its thread does not keep the watcher from ending."""

    def __init__(self, channel: str) -> None:
        self._channel = channel
        self._backlog: queue.Queue[Request] = queue.Queue(_BACKLOG)
        threading.Thread(target=self._drain, daemon=True).start()

    def add(self, request: Request) -> None:
        if self._backlog.full():
            log_once(f"{self._channel}: the server does not keep up; the oldest posts are dropped")
            with suppress(queue.Empty):
                self._backlog.get_nowait()
        self._backlog.put_nowait(request)

    def _drain(self) -> None:
        while True:
            with logging_failures(self._channel):
                if failure := deliver(self._backlog.get()):
                    log_once(f"{self._channel}: cannot post: {failure.cause}")
                    FORMAT.save(failure, self._channel)
                else:
                    FORMAT.remove(self._channel)


def deliver(request: Request) -> PostFailure | None:
    """Only a post that met a rate limit is tried again: any other may have arrived."""
    outcome = _attempt(request)
    for _ in range(_RETRIES):
        if outcome.get("status") == _TOO_MANY_REQUESTS:
            asked = outcome["retry_after"]
            time.sleep(min(float(asked) if asked.isdecimal() else _USUAL_PAUSE_S, _MAX_PAUSE_S))
            outcome = _attempt(request)
    if (status := outcome.get("status")) is None:
        return PostFailure(time.time(), outcome["cause"])
    return None if 200 <= status < 300 else PostFailure(time.time(), f"HTTP {status}", status)


def _attempt(request: Request) -> Json:
    """The request goes on stdin, as every user can read a command line."""
    command = [sys.executable, "-I", _SCRIPT, f"{_TIMEOUT_S + 5:.0f}"]
    stdin = json.dumps(request._asdict()).encode()
    try:
        done = programs.run(command, timeout_s=_TIMEOUT_S, stdin=stdin)
    except TimedOut:
        return {"cause": f"no answer within {_TIMEOUT_S:g} s"}
    if done.code:
        return {"cause": f"the process that posts exited with {done.code}"}
    return loose.parse_object(done.out.encode())
