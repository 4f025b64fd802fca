"""The routes: the page's files, the login, the stream, the views and the actions."""

import asyncio
import json
import mimetypes
import time
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp

from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.model.text import MAX_PROMPT_BYTES, plain
from veery.operations.background import off_thread
from veery.store.logs import as_veery_error
from veery.web.access import Access, Guard
from veery.web.actions import ACTIONS, SLOW, Unconfirmed
from veery.web.feed import Feed
from veery.web.once import Once
from veery.web.stream import Streams
from veery.web.views import VIEWS

MAX_BODY, MAX_LOGIN_BODY = MAX_PROMPT_BYTES + (1 << 20), 1024
PAGES = ("/", "/agent/{id:path}", "/new", "/queue", "/history", "/usage")
# All that the login and a home screen need. None of it depends on the user.
_PUBLIC_FILES = "base.css login.js icon.svg icon.png manifest.json"
PUBLIC = ("/login", *(f"/static/{name}" for name in _PUBLIC_FILES.split()))
_MAX_KEY = 100
_BODY_WITHIN_S = 60


def build(access: Access, label: str = "") -> ASGIApp:
    site = _Site(access)
    about = {"run": site.once.run, "build": site.build, "read_only": access.read_only}
    streams = Streams(site.feed, access, about | {"label": label})
    routes = [
        *(Route(path, partial(site.file, name="index.html")) for path in PAGES),
        Route("/static/{name}", site.file),
        Route("/login", partial(site.file, name="login.html")),
        Route("/login", site.log_in, methods=["POST"], max_body_size=MAX_LOGIN_BODY),
        Route("/api/session", site.session),
        WebSocketRoute("/api/stream", streams.serve),
        Route("/api/view/{name}", site.view),
        Route("/api/do/{name}", site.act, methods=["POST"], max_body_size=MAX_BODY),
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(GZipMiddleware, compresslevel=5)],
        exception_handlers={Exception: _crashed},
        lifespan=site.lifespan,
    )
    app.router.redirect_slashes = False
    return Guard(app, access, PUBLIC, site.files["login.html"])


class _Site:
    def __init__(self, access: Access) -> None:
        self._access, self.feed, self.once = access, Feed(), Once()
        folder = Path(__file__).with_name("static")  # read now, as an upgrade may replace them
        self.files = {file.name: file.read_bytes() for file in sorted(folder.iterdir())}
        self.build = zlib.crc32(b"".join(self.files.values()))

    @asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        self.feed.start()
        yield
        await self.feed.stop()

    async def file(self, request: Request, name: str = "") -> Response:
        if (name := name or request.path_params["name"]) not in self.files:
            raise HTTPException(404)
        response = _unless_known(request, self.files[name], mimetypes.guess_type(name)[0])
        response.headers["cache-control"] = "no-cache"
        return response

    async def log_in(self, request: Request) -> Response:
        return self._access.log_in(request, (await _body(request)).decode(errors="replace"))

    async def session(self, request: Request) -> Response:
        """A page cannot see why its stream was refused, and asks here."""
        return Response(status_code=204)

    async def view(self, request: Request) -> Response:
        if (view := VIEWS.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        given = _arguments(view, dict(request.query_params))
        try:
            shown = await off_thread(self._bound(view, given))
        except VeeryError as error:
            shown = _failure(error)
        return _unless_known(request, json.dumps(shown).encode(), "application/json")

    async def act(self, request: Request) -> Response:
        """What has come of an operation is in the body. The status is about the request alone."""
        if self._access.read_only:
            raise HTTPException(403, "This server was started with --read-only.")
        if (name := request.path_params["name"]) not in ACTIONS:
            raise HTTPException(404)
        if not 0 < len(key := request.headers.get("idempotency-key", "")) <= _MAX_KEY:
            raise HTTPException(400, "The header Idempotency-Key is missing, or too long.")
        try:
            given = _arguments(ACTIONS[name], json.loads(await _body(request)))
            outcome = await self.once.result(key, partial(self._do, name, given))
        except (ValueError, RecursionError):
            raise HTTPException(400, "The body is not JSON.") from None
        except VeeryError as error:
            outcome = _failure(error)
        return Response(json.dumps(outcome), media_type="application/json")

    def _bound(self, function: Callable[..., Any], given: Json) -> Callable[[], Any]:
        agent = {"agent": self.feed.agent(given["agent"])} if "agent" in given else {}
        return partial(function, **given | agent)

    async def _do(self, name: str, given: Json) -> Json:
        id = given.get("agent", "")
        if is_slow := name in SLOW and id in self.feed.agents:
            self.feed.put(f"work:{id}", {"doing": name})
        try:
            done = await off_thread(self._bound(ACTIONS[name], given))
            told, new_agent = (done, None) if isinstance(done, str) else done
            outcome: Json = {"told": plain(told), "agent": new_agent}
        except Unconfirmed as question:
            outcome = {"ask": {"heading": plain(question.cause), **question.data}}
        except VeeryError as error:
            outcome = _failure(error)
        if is_slow:
            self.feed.put(f"work:{id}", None if "ask" in outcome else outcome | {"at": time.time()})
        if "ask" not in outcome:
            self.feed.refresh(id)
        return outcome


@cache
def _model(function: Callable[..., object]) -> type[BaseModel]:
    """A function's parameters, with an agent's id in the place of the agent."""
    fields: dict[str, Any] = {
        name: (
            str if name == "agent" else each.annotation,
            ... if each.default is each.empty else each.default,
        )
        for name, each in signature(function).parameters.items()
    }
    config = ConfigDict(extra="forbid", allow_inf_nan=False)
    return create_model(function.__name__, __config__=config, **fields)


def _arguments(function: Callable[..., object], given: object) -> Json:
    try:
        return dict(_model(function).model_validate(given))
    except ValidationError as error:
        first = error.errors()[0]
        cause = plain(f"{'.'.join(map(str, first['loc']))[:100]}: {first['msg']}")
        raise HTTPException(400, cause) from None


async def _body(request: Request) -> bytes:
    try:
        return await asyncio.wait_for(request.body(), _BODY_WITHIN_S)
    except TimeoutError:
        raise HTTPException(408) from None


def _failure(error: VeeryError) -> Json:
    return {"error": {"code": error.code, "message": plain(error.cause), "fix": plain(error.fix)}}


def _unless_known(request: Request, content: bytes, media_type: str | None) -> Response:
    headers = {"etag": f'"{zlib.crc32(content):x}-{len(content):x}"'}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)


def _crashed(request: Request, error: Exception) -> Response:
    return Response(plain(str(as_veery_error(error))), 500, media_type="text/plain")
