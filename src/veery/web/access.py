"""Lets nobody in but the page itself, in a browser that has been given the link."""

import base64
import hmac
import time
from collections import deque
from collections.abc import Container

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from veery.operations.web import secret
from veery.web.address import Address

MAX_FAILED_LOGINS, FAILED_LOGINS_S = 10, 60
_SESSION_S = 90 * 86400
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Access:
    """The link and the cookie both derive from the stored secret, and end with it.

    Those of a server that only reads open no other.
    """

    def __init__(self, address: Address, *, read_only: bool) -> None:
        self.address, self.read_only = address, read_only
        self._failures = deque[float](maxlen=MAX_FAILED_LOGINS)

    def _key(self, use: str) -> str:
        stored, purpose = secret(), f"{use} {'read' if self.read_only else 'act'}"
        digest = hmac.digest(stored.encode(), purpose.encode(), "sha256")[:24]
        return stored and base64.urlsafe_b64encode(digest).decode()

    def _matches(self, use: str, given: str) -> bool:
        key = self._key(use)
        return bool(key) and hmac.compare_digest(key.encode(), given.encode(errors="replace"))

    def link(self) -> str:
        """A browser sends no server what follows the `#`, so no proxy logs it."""
        return f"{self.address.origin}/login#{self._key('link')}"

    def admits(self, request: HTTPConnection) -> bool:
        return self._matches("cookie", request.cookies.get(_cookie_name(request), ""))

    def log_in(self, request: HTTPConnection, given: str) -> Response:
        now = time.monotonic()
        if len(self._failures) == MAX_FAILED_LOGINS and now - self._failures[0] < FAILED_LOGINS_S:
            wait = {"retry-after": str(FAILED_LOGINS_S)}
            return PlainTextResponse("Too many wrong links. Try again in a minute.", 429, wait)
        if not self._matches("link", given):
            self._failures.append(now)
            return PlainTextResponse("This link is wrong, or has been replaced.", 401)
        response = Response(status_code=204)
        response.set_cookie(
            _cookie_name(request),
            self._key("cookie"),
            max_age=_SESSION_S,
            secure=request.headers["origin"].startswith("https:"),
            httponly=True,
            samesite="lax",  # a notification's link comes from another site
        )
        return response


def _cookie_name(request: HTTPConnection) -> str:
    """A browser gives all ports of a host the same cookies, and each may lead to another veery."""
    port = request.headers["host"].rpartition(":")[2]
    return f"veery-{port}" if port.isdecimal() else "veery"


class Guard:
    """Stands before every route. Only the `public` paths do without the cookie."""

    def __init__(self, app: ASGIApp, access: Access, public: Container[str], login: bytes) -> None:
        self._app, self._access, self._public, self._login = app, access, public, login

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, address, path = request.headers, self._access.address, request.scope["path"]
        if not address.answers_to(host := headers.get("host", "")):
            return PlainTextResponse("veery is not served by this name. Set web.url to it.", 421)
        is_read = request.scope.get("method") in ("GET", "HEAD")
        if "origin" in headers or not is_read:
            is_own = address.is_own(headers.get("origin", ""), host)
        else:
            is_link = headers.get("sec-fetch-mode") == "navigate" and not path.startswith("/api/")
            is_own = is_link or headers.get("sec-fetch-site") not in ("cross-site", "same-site")
        if not is_own:
            cause = "Only veery's own page may ask this. Behind a proxy, set web.url."
            return PlainTextResponse(cause, 403)
        if path in self._public or self._access.admits(request):
            return None
        if is_read and not path.startswith("/api/"):
            return Response(self._login, 401, media_type="text/html")
        return PlainTextResponse("Open the link that `veery web` prints.", 401)
