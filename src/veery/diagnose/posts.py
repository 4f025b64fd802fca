"""Checks the channels that post to a server. It posts nothing, and shows no address or token."""

import time
from collections.abc import Iterator

from veery.config.keys.watcher import NTFY_TOKEN, POST_URLS
from veery.config.keys.web import URL
from veery.config.settings import Settings
from veery.diagnose.finding import Finding, Status, Subject
from veery.model.errors import VeeryError
from veery.model.times import ago, iso
from veery.store.post_failures import FORMAT, PostFailure
from veery.watcher.post_formats import Post, request_for
from veery.watcher.posts import channels_in


def channels(subject: Subject) -> Iterator[Finding]:
    settings = subject.settings
    chosen = channels_in(settings)
    for channel, url in POST_URLS.items():
        if channel in chosen:
            found = _chosen(channel, settings)
        elif settings.get(url).reveal():
            message = f"{url.key} is set, but {channel} is not in notify.channels"
            found = Finding(Status.NOTE, message, f'Add "{channel}" to notify.channels.')
        else:
            continue
        yield found._replace(data={"channel": channel, **found.data})
    if chosen and not settings.get(URL):
        message = f"{URL.key} is not set, so posts have no link that opens on another device"
        yield Finding(Status.NOTE, message, "Set it to the address at which you reach `veery web`.")


def _chosen(channel: str, settings: Settings) -> Finding:
    try:
        request_for(channel, Post(""), settings)
    except VeeryError as error:
        return Finding(Status.BROKEN, error.cause, error.fix)
    if not (failure := FORMAT.load(channel)):
        return Finding(Status.OK, f"{channel} is set up, and no failure is known")
    message = f"the last post to {channel} failed {ago(failure.at, time.time())}: {failure.cause}"
    fix = f"{_fix(channel, failure)} The next post that arrives clears this."
    return Finding(Status.BROKEN, message, fix, data=failure._asdict() | {"at": iso(failure.at)})


def _fix(channel: str, failure: PostFailure) -> str:
    url = POST_URLS[channel].key
    match failure.status:
        case None if "CERTIFICATE" in failure.cause:
            return (
                "Check the server's certificate. For your own authority, set SSL_CERT_FILE, "
                "then run `veery watcher stop` and `veery watcher start`."
            )
        case None:
            return f"Check {url}, the network and your proxy variables."
        case 401 | 403 if channel == "ntfy":
            return f"Set {NTFY_TOKEN.key} to a token that may write to the topic."
        case 429:
            return "The server limits posts: raise notify.away_after, or shorten notify.on."
        case status if status < 400:
            return f"Redirects are not followed: put the final address in {url}."
        case status if status < 500:
            return f"Check {url}: it may be mistyped or revoked."
    return "The fault is the server's: see whether it is up."
