"""The channels that post, against a server on loopback."""

import json
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import psutil
import pytest

from tests.support.sandbox import until
from tests.support.standin import StandIn
from tests.support.viewer import Viewer
from veery.fleet.attention import mark_seen
from veery.model.agent import Agent
from veery.model.states import Attention, Reason, State
from veery.model.usage import DailyBudget
from veery.overview.fleet import scan_overview
from veery.store import post_failures
from veery.watcher import control, notifications, posts
from veery.watcher.held_posts import Held, still_held
from veery.watcher.notifications import Notifications
from veery.watcher.post_formats import Request
from veery.watcher.task import Update

TRICKLE, HANG_UP = "trickle", "hang up"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.got.append((self.path, self.headers, body))
        answer = self.server.answers.pop(0) if self.server.answers else 200
        with suppress(OSError):
            if answer == TRICKLE:
                self.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
                while not self.server.closed.wait(0.02):
                    self.wfile.write(b".")
            elif answer != HANG_UP:
                self.send_response(answer, self.path)
                self.send_header("Location", "/elsewhere")
                self.send_header("Retry-After", "0")
                self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """Start a server that gives these answers, and then 200."""
    servers = []

    def serve(*answers):
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.answers, server.got, server.closed = list(answers), [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/s3cret"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    yield serve
    for server in servers:
        server.closed.set(), server.shutdown(), server.server_close()


def test_the_watcher_posts_past_a_stalled_server_and_diagnose_tells(box, call, serve):
    ntfy, webhook = serve(403), serve(TRICKLE)
    box.configure(f"""web.url = "https://box.example"
        notify.channels = ["ntfy", "webhook"]
        notify.ntfy_url = "{ntfy.url}"
        notify.webhook_url = "{webhook.url}"
    """)
    agent = StandIn(box).asking("rm -r private")
    call("watcher", "start", env={"VEERY_NOTIFY_NTFY_TOKEN": "tk_s3cret"})
    until(lambda: post_failures.FORMAT.load("ntfy") and webhook.got, "both posts")
    (listed,) = json.loads(call("ls", "--json").stdout)["agents"]
    link, (_, headers, body) = f"https://box.example/agent/{listed['id']}", ntfy.got[0]
    assert (headers["Click"], headers["Authorization"]) == (link, "Bearer tk_s3cret")
    assert body == "🟡 shop-1 needs permission"
    assert json.loads(webhook.got[0][2])["text"] == f"{body}\n{link}"
    assert "private" not in webhook.got[0][2]
    report = call("diagnose", code=1).stdout
    assert "the last post to ntfy failed" in report
    assert "HTTP 403" in report
    assert "Set notify.ntfy_token" in report

    agent.done()
    until(lambda: not post_failures.FORMAT.load("ntfy"), "the failure cleared")
    assert ntfy.got[1][2].endswith("shop-1 is done")
    watcher = psutil.Process(control.running().pid)
    assert "s3cret" not in str([child.cmdline() for child in watcher.children()])
    call("watcher", "stop")
    assert not (box.state / "watcher.pid").exists()  # so it was not killed
    assert (len(webhook.got), post_failures.FORMAT.load("webhook")) == (1, None)  # still stalled
    assert b"s3cret" not in box.stored() + report.encode()


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([429, 204], None),
        ([429, 429, 429], "HTTP 429"),
        ([302], "HTTP 302"),
        ([HANG_UP], "no answer (RemoteDisconnected)"),
    ],
)
def test_only_a_rate_limit_leads_to_another_request(serve, answers, cause):
    server = serve(*answers)
    failure = posts.deliver(Request(server.url, {}, "text"))
    assert (failure and failure.cause, len(server.got)) == (cause, len(answers))


def test_a_server_that_trickles_meets_the_deadline(serve, monkeypatch):
    monkeypatch.setattr(posts, "_TIMEOUT_S", 0.4)
    assert posts.deliver(Request(serve(TRICKLE).url, {}, "")).cause == "no answer within 0.4 s"


def test_a_full_backlog_drops_the_oldest(monkeypatch):
    taken, go = queue.Queue(), threading.Event()

    def deliver(request):
        taken.put(request)
        go.wait()

    monkeypatch.setattr(posts, "_BACKLOG", 2)
    monkeypatch.setattr(posts, "deliver", deliver)
    monkeypatch.setattr(post_failures.FORMAT, "remove", str)  # its thread outlives the sandbox
    outbox = posts._Outbox("ntfy")
    outbox.add(0)
    assert taken.get(timeout=30) == 0
    for number in range(1, 6):
        outbox.add(number)
    go.set()
    assert [taken.get(timeout=30), taken.get(timeout=30)] == [4, 5]


@pytest.fixture
def posted(box, monkeypatch):
    """Look as if so many seconds later, and return the messages that this gives ntfy."""
    box.configure("""[notify]
        channels = ["ntfy"]
        ntfy_url = "http://127.0.0.1/topic"
        away_after = "1h"
    """)
    monkeypatch.setattr(notifications, "_DELAY_S", 0)
    requests = queue.SimpleQueue()
    monkeypatch.setattr(posts, "_Outbox", lambda _: mock.Mock(add=requests.put))

    def posted(task, later_s=0, **more):
        fleet, context = scan_overview()
        task.run(Update(fleet._replace(now=fleet.now + later_s, **more), context))
        return [requests.get().body for _ in range(requests.qsize())]

    return posted


def test_a_held_post_outlives_the_watcher_and_the_focus_and_comes_once(box, posted, monkeypatch):
    StandIn(box, session="work").asking()
    Viewer(box)
    assert Update(*(scan := scan_overview())).in_focus(scan[0].agents[0])
    assert posted(Notifications()) == []
    assert posted(task := Notifications(), 3000) == [] and task.holds_posts
    monkeypatch.setenv("VEERY_NOTIFY_POST_DETAIL", "true")
    assert posted(task := Notifications(), 3601) == ["Bash: npm test"]
    assert posted(task, 9000) == posted(Notifications(), 9000) == [] and not task.holds_posts


def test_a_wait_that_ends_in_time_is_not_posted(box, posted, call):
    answered, muted, gone, _ = (StandIn(box, name).asking() for name in "abcd")
    StandIn(box, "seen").done()
    assert posted(task := Notifications()) == []
    answered.presence("busy"), call("mute", muted.name), gone.kill()
    mark_seen(agent for agent in scan_overview()[0].agents if agent.name == "seen")
    assert posted(task, 3601) == ["🟡 d needs permission"]


def test_a_budget_is_not_held(posted):
    budget = DailyBudget(budget_usd=5, spent_usd=6, resets_at=1)
    assert posted(Notifications(), budget=budget) == ["All of the daily budget is spent"]


ASKS = Agent("1", "shop", "claude", State.WAITING, 0, dialog_id="a")
HELD = Held("blocked", 100, "a")


@pytest.mark.parametrize(
    ("agent", "news", "now", "expected"),
    [
        (ASKS, Attention.BLOCKED, 150, HELD),
        (ASKS, None, 150, None),
        (ASKS, Attention.DONE, 150, None),
        (ASKS._replace(dialog_id="b"), Attention.BLOCKED, 150, Held("blocked", 150, "b")),
        (ASKS, Attention.BLOCKED, 40, Held("blocked", 40, "a")),  # the clock was set back
        (ASKS._replace(host="far", reason=Reason.STALE, dialog_id=None), None, 150, HELD),
    ],
)
def test_what_becomes_of_a_held_post(agent, news, now, expected):
    assert still_held(HELD, agent, news, now) == expected
