"""How the web page behaves in a browser, whatever the agents are."""

import json
import re
import signal
import time

import pytest
from playwright.sync_api import expect

from tests.support.browser import Visitor
from tests.support.installed import stop_watcher
from tests.support.sandbox import until
from tests.support.standin import StandIn, billed, reply, tool_result, tool_use, turn_end
from tests.support.standin import user as prompt
from tests.support.web import Server

MARKUP = "<img src=x onerror=alert(1)><u>"
FOREIGN = "u, script:not([src='/static/main.js']), iframe, [onerror], img:not([src^='/static/'])"


@pytest.fixture(autouse=True)
def without_watcher(box):
    stop_watcher(box)


def test_all_that_agents_write_stays_text(box, browser):
    def marked(field):
        return f"{field}{MARKUP}"

    def shows(*fields):
        for field in fields:
            user.see(marked(field))
        assert user.page.locator(f"{FOREIGN}, [href^=javascript]").count() == 0
        user.audit()

    user = Visitor(browser, Server(box).link)
    repository = box.repository(marked("project"))
    (repository / ".veery.toml").write_text(f"worktree.check = \"echo '{marked('log')}'\"")
    box.run("sh", "-c", "git add . && git commit -qm Check")
    box.git("worktree", "add", "-b", "<u>branch", folder := box.home / "work")
    (folder / marked("file")).write_text(f"{marked('code')}\n")
    pane = box.pane("sh", "-c", 'printf "\\033[31m%s" "$0"; exec sleep 600', marked("pane"))
    said = f"{marked('reply')} [a](javascript:alert(1)) ![b](http://127.0.0.1:1/c.png)"
    call = tool_use("1", marked("tool"), command=marked("call"))
    answer = billed(reply(f"{said}\n```html\n{marked('fence')}\n```"), model=marked("model"))
    result = prompt([{"type": "tool_result", "tool_use_id": "1", "content": marked("result")}])
    done = StandIn(box, marked("name"), pane=pane, cwd=folder)
    done.write(prompt(marked("task")), call, result, answer, turn_end()).presence("idle")
    option = {"label": marked("label"), "description": marked("about")}
    asked = {"question": marked("question"), "options": [option]}
    edit = {"file_path": marked("path"), "old_string": marked("old"), "new_string": marked("new")}
    calls = {
        "Bash": {"command": marked("command"), "description": marked("argument")},
        "Edit": edit,
        "AskUserQuestion": {"questions": [asked]},
        "ExitPlanMode": {"plan": marked("plan")},
    }
    for name, arguments in calls.items():
        asking = StandIn(box, name, session="work").write(
            prompt("Go"), tool_use(name, name, **arguments)
        )
        asking.presence("waiting", "input needed" if "Ask" in name else "permission prompt")
    failure = reply(marked("failure"), isApiErrorMessage=True)
    StandIn(box, "failed").write(prompt("Go"), failure).presence("idle")
    box.veery("send", "Bash", marked("queued"), "--queue")

    user.card(marked("name"), "Done")
    shows("name", "project", "task", "reply", "fence", "failure", "command", "argument")
    shows("path", "old", "new", "question", "label", "about", "plan")
    user.follow(marked("name"))
    shows("name", "task", "tool", "call", "result", "reply", "fence")
    user.see("<u>branch")
    expect(user.page).to_have_title(re.compile(re.escape(marked("name"))))
    for tab, *fields in (("Pane", "pane"), ("Diff", "file", "code"), ("Evidence", "model")):
        user.tab(tab)
        shows(*fields)
    user.press("Run check")
    user.agree("Run it", marked("log"))
    user.tab("Check")
    shows("log")
    user.press("Land")
    shows("name")
    user.see(marked("file"), "dialog")
    user.page.go_back()
    for page, field in (("Queue", "queued"), ("History", "task"), ("New task", "project")):
        user.follow(page)
        shows(field)
    user.follow("Usage")
    user.press("Model")
    shows("model")


def test_it_updates_around_the_user_and_knows_when_it_is_out_of_date(box, browser):
    first, second = StandIn(box, "first").asking("make one"), StandIn(box, "second").working()
    for number in range(12):
        StandIn(box, f"other-{number}").working()
    port = Server.free_port()
    server = Server(box, port=port)
    user = Visitor(browser, server.link)
    page, allow = user.page, user.button("Allow", user.card("first"))
    second.asking("make two")
    words = user.card("second", "make two").get_by_role("textbox")
    expect(page.locator(".card h3")).to_have_text(["first", "second"])
    expect(page).to_have_title("(2) veery")

    words.press_sequentially("Not\nyt")
    page.keyboard.press("ArrowLeft")
    page.evaluate("scrollTo(0, 350)")
    top = words.bounding_box()["y"]
    first.write(tool_result("any")).working()
    expect(page).to_have_title("(1) veery")
    page.keyboard.type("e")
    expect(words).to_have_value("Not\nyet")
    assert abs(words.bounding_box()["y"] - top) < 2 and page.evaluate("scrollY") < 350

    page.get_by_role("link", name="other-11").scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    user.follow("other-11")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    user.tab("Evidence")
    page.go_back()
    expect(words).to_have_value("Not\nyet")
    assert page.evaluate("scrollY") == scrolled > 0
    user.audit()

    user.context.set_offline(True)
    user.see("Offline", ".trouble")
    expect(user.button("Allow")).to_be_disabled()
    first.asking("make three")
    user.context.set_offline(False)
    user.card("first", "make three")
    expect(allow).to_be_enabled()

    server.process.send_signal(signal.SIGSTOP)  # to the page, that is a phone's sleep
    page.clock.set_system_time(time.time() + 3600)
    user.see("Out of date", ".trouble")
    expect(allow).to_be_disabled()
    first.asking("make four")
    server.process.kill()
    server.process.wait()
    Server(box, port=port)
    user.card("first", "make four")
    expect(allow).to_be_enabled()
    page.reload()
    expect(words).to_have_value("Not\nyet")

    box.veery("web", "--port", port, "--rotate")
    first.done()
    user.see("Signed out", ".trouble")


def test_an_answer_is_for_what_was_shown_and_a_lost_request_acts_once(box, browser):
    asking = StandIn(box, "asking", session="work").asking("make one")
    server = Server(box)
    user = Visitor(browser, server.link, "desktop")

    def late(route):
        asking.asking("rm -r everything")
        route.continue_()

    user.page.route("**/api/do/answer", late, times=1)
    user.press("Allow", user.card("asking", "make one"))
    user.told("has changed since it was shown; nothing was answered")
    user.card("asking", "rm -r everything")
    assert box.screen(asking.pane).strip() == ""
    user.audit()

    def answer_gets_lost(route):
        route.fetch()
        route.abort()

    user.page.route("**/api/do/queue", answer_gets_lost, times=2)
    keyboard = user.page.keyboard
    user.page.get_by_role("link", name="asking").focus()
    keyboard.press("Enter")
    field = user.page.get_by_role("textbox", name="Message")
    for _ in range(30):
        keyboard.press("Tab")
        if field.evaluate("field => field === document.activeElement"):
            break
    keyboard.type("Just once")
    for key in ("Tab", "Enter", "Enter"):
        keyboard.press(key)
    user.told("asking: queued")
    assert [item["text"] for item in box.json("queue")["items"]] == ["Just once"]
    assert sum(url.endswith("/api/do/queue") for url in user.requests) >= 3


def test_a_read_only_page_shows_and_offers_nothing(box, browser):
    StandIn(box, "asking").asking("make one")
    server = Server(box, "--read-only")
    stranger = browser.new_page()
    stranger.goto(f"{server.origin}/queue")
    stranger.get_by_label("Link").fill("a wrong one")
    stranger.keyboard.press("Enter")
    expect(stranger.get_by_role("alert")).to_contain_text("wrong")
    stranger.get_by_label("Link").fill(server.link)
    stranger.keyboard.press("Enter")
    expect(stranger.get_by_role("heading", level=1)).to_have_text("Queue")

    user = Visitor(browser, server.link)
    user.card("asking", "make one")
    assert user.page.locator("button, textarea").count() == 0
    user.follow("asking")
    user.card("asking", "make one")
    assert user.page.locator("button:not(.back), textarea").count() == 0
    user.audit()
    user.page.goto(f"{server.origin}/agent/%E0")
    user.see("no longer listed")
    session = user.context.new_cdp_session(user.page)
    manifest = session.send("Page.getAppManifest")
    assert manifest["errors"] == [] and json.loads(manifest["data"])["display"] == "standalone"


def test_the_demo_serves_its_story_and_leaves_nothing_behind(box, browser):
    server = Server(box, command=("demo", "--web"))
    user = Visitor(browser, server.link, color_scheme="dark")
    user.see("demo: simulated agents")
    user.card("rounding", "ready", "$")
    user.audit()
    user.press("Allow", user.card("pricing", "+| Plan"))
    user.card("pricing", "Done")
    user.card("coupons", "✗")
    user.see("waits for rounding to land")
    for name in ("rounding", "coupons"):  # the second after it has fixed its check
        user.follow(name)
        user.press("Land")
        user.agree("Land", ".py")
        user.see(f"/{name} on main")
        user.page.go_back()
    expect(user.page.get_by_role("link", name="audit running")).to_be_visible()
    user.follow("Usage")
    user.see("claude 5h")
    user.page.locator(".sums tbody tr").nth(7).wait_for()
    server.process.terminate()
    server.process.wait(60)
    until(lambda: not list(box.root.glob("tmp/veery-demo-*")), "its home go")
