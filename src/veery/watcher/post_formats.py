"""The requests that ntfy, Slack and Discord accept."""

import html
import json
import re
from base64 import b64encode
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from veery import __version__
from veery.config.keys.watcher import NTFY_TOKEN, POST_URLS
from veery.config.settings import Settings
from veery.model.errors import VeeryError
from veery.model.text import one_line

# Escaped, these stay within ntfy's 1 KB for a title, Discord's 2,000 characters and Slack's 3,000.
_TITLE_LENGTH, _DETAIL_LENGTH = 200, 300
_DISCORD_PATH = r"(.*/api(?:/v\d+)?/webhooks/\d+/[^/]+)(?:/slack)?/?"
_DISCORD_MARKUP = r"(?m)[\\*_~`|<>\[\]]|^[#+-]|(?<=^\d)\."
_SUPPRESS_EMBEDS = 1 << 2
_JSON = {"Content-Type": "application/json"}


class Post(NamedTuple):
    title: str
    detail: str = ""
    link: str = ""


class Request(NamedTuple):
    url: str
    headers: dict[str, str]
    body: str


def request_for(channel: str, post: Post, settings: Settings) -> Request:
    """Raises VeeryError if the channel's settings cannot be used."""
    url = _address(channel, settings)
    headers = {"User-Agent": f"veery/{__version__}"}
    login, _, host = url.netloc.rpartition("@")
    if login:
        headers["Authorization"] = f"Basic {_base64(unquote(login))}"
    url = url._replace(netloc=host)
    post = Post(_inert(post.title, _TITLE_LENGTH), _inert(post.detail, _DETAIL_LENGTH), post.link)
    if channel == "ntfy":
        request = _ntfy(url, post, settings.get(NTFY_TOKEN).reveal())
    elif found := re.fullmatch(_DISCORD_PATH, url.path):
        request = _discord(url._replace(path=found[1]), post)
    else:
        request = _slack(url, post)
    return request._replace(headers=headers | request.headers)


def _address(channel: str, settings: Settings) -> SplitResult:
    setting = POST_URLS[channel]
    if not (text := settings.get(setting).reveal()):
        fix = f"Set it, or take {channel} out of notify.channels."
        raise VeeryError(f"{channel} is in notify.channels, but {setting.key} is not set", fix)
    try:
        url = urlsplit(text)
        is_usable = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_usable = False
    if not (is_usable and _is_one_word(text)):
        fix = "Give it in full, from `https://` on, in ASCII and without spaces."
        raise VeeryError(f"{setting.key} is not an address", fix)
    return url


def _is_one_word(text: str) -> bool:
    return bool(re.fullmatch(r"[!-~]*", text))


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()


def _inert(text: str, limit: int) -> str:
    """A zero-width space breaks each mention and address, which clients find even in plain text."""
    return re.sub(r"@|:(?=//)", "\\g<0>\u200b", one_line(text, limit))


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _ntfy(url: SplitResult, post: Post, token: str) -> Request:
    """ntfy fills in an empty message, and shows the topic in place of an empty title."""
    if not (topic := url.path.rstrip("/")):
        raise VeeryError("notify.ntfy_url names no topic", "End it with `/` and your topic.")
    if not _is_one_word(token):
        raise VeeryError(f"{NTFY_TOKEN.key} is not a token", "Copy it again; it starts with `tk_`.")
    title, message = (post.title, post.detail) if post.detail else ("veery", post.title)
    headers = {
        "Content-Type": "text/plain; charset=utf-8",
        "Title": f"=?UTF-8?B?{_base64(title)}?=",
        "Click": post.link,
        "Authorization": token and f"Bearer {token}",
    }
    given = {name: value for name, value in headers.items() if value}
    return Request(url._replace(path=topic).geturl(), given, message)


def _discord(url: SplitResult, post: Post) -> Request:
    """Its own form, as the one for Slack cannot forbid mentions. `wait` has it report a failure."""
    text = re.sub(_DISCORD_MARKUP, r"\\\g<0>", _lines(post.title, post.detail))
    body = {
        "content": _lines(text, post.link),
        "allowed_mentions": {"parse": []},
        "flags": _SUPPRESS_EMBEDS,
    }
    url = url._replace(query=f"{url.query}&wait=true".lstrip("&"))
    agent = {"User-Agent": f"DiscordBot (veery, {__version__})"}
    return Request(url.geturl(), _JSON | agent, json.dumps(body))


def _slack(url: SplitResult, post: Post) -> Request:
    """Slack shows the blocks. `text` is for its alerts, and for servers that know no blocks."""
    text = html.escape(_lines(post.title, post.detail), quote=False)
    parts: list[object] = [{"type": "plain_text", "text": text, "emoji": False}]
    if post.link:
        parts.append({"type": "mrkdwn", "text": f"<{post.link}|Open in veery>", "verbatim": True})
    body = {
        "text": _lines(text, post.link),
        "blocks": [{"type": "section", "text": part} for part in parts],
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }
    return Request(url.geturl(), _JSON, json.dumps(body))
