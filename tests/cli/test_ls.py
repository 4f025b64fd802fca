"""ls, status, why, seen and summary."""

import json
import sys
import time

import pytest

from tests.support.sandbox import until
from tests.support.standin import StandIn, stamp, tool_use, user
from tests.support.viewer import Viewer
from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.states import State
from veery.model.wording import relative_detail

CONTRACT = """id name agent pid session_id state reason detail confidence since needs_you attention
task last_activity_at dialog_id cwd project project_path branch host tmux subagents background
worker"""


def names(call, *flags, **options):
    return [a["name"] for a in json.loads(call("ls", "--json", *flags, **options).stdout)["agents"]]


def test_with_no_agents_it_says_what_to_do(call):
    assert "No agents are running.\nStart one" in call("ls").stdout
    assert json.loads(call("ls", "--json").stdout) == {
        "version": 1,
        "agents": [],
        "groups": [],
        "subscriptions": [],
        "daily_budget": None,
        "warnings": [],
    }


def test_a_row_has_everything_and_no_escape_codes(box, call):
    box.repository()
    StandIn(box, session="work").asking("echo \x1b]0;x\x07hi")
    _, row, detail, _, total = call("ls").stdout.splitlines()
    assert row.split()[:5] == ["🟡!", "shop-1", "claude", "waiting:", "permission"]
    assert row.split()[6:] == ["shop", "main", "work", "%0", "Add", "sales", "tax"]
    assert (detail.strip(), total) == ("Bash: echo hi", "1 agent; need you (!): 1 blocked")
    (agent,) = json.loads(call("ls", "--json").stdout)["agents"]
    assert set(CONTRACT.split()) <= set(agent)


def test_filters(box, call):
    StandIn(box, "elsewhere", cwd=box.root).working()
    shop = box.repository()
    StandIn(box, "asks").asking()
    StandIn(box, "gone").working().kill()
    assert names(call) == ["asks", "elsewhere"]
    assert names(call, "--all", "--project", shop) == ["asks", "gone"]
    assert names(call, "--state", "waiting") == ["asks"]
    assert names(call, "--state", "stopped") == ["gone"]
    assert "is not a state" in call("ls", "--state", "busy", code=2).stderr
    assert "no folder" in call("ls", "--project", "nowhere", code=2).stderr


def test_a_long_silence_is_pointed_out(box, call, monkeypatch):
    StandIn(box).working()
    later = time.time() + 25 * 60 + 5
    monkeypatch.setattr("veery.fleet.scan.time", type("Clock", (), {"time": lambda: later}))
    assert "quiet 25m" in call("ls").stdout


def test_targets(box, call):
    other = box.repository("other")
    StandIn(box, "api").working()
    box.repository("shop")
    here = StandIn(box, "api", session="work").asking()

    def pid(target, **options):
        return json.loads(call("status", target, "--json", **options).stdout)["pid"]

    id = json.loads(call("status", "api", "--json").stdout)["id"]
    assert {pid(target) for target in ("api", "shop/api", id, id[:6], "%0")} == {here.pid}
    assert pid("other/api") == pid("api", cwd=other) != here.pid
    assert "could mean" in call("status", "api", cwd=box.home, code=3).stderr
    assert "no agent 'nobody'" in call("why", "nobody", code=3).stderr
    call("why", "", code=3)


def test_why_shows_each_source_and_the_rule(box, call):
    StandIn(box).asking().hook("PermissionRequest", tool_name="Bash")
    why = json.loads(call("why", "shop-1", "--json").stdout)
    assert [(piece["source"], piece["state"]) for piece in why["evidence"]] == [
        ("process", None),
        ("presence", "waiting_for_input"),
        ("hooks", "waiting_for_input"),
        ("transcript", "running"),
    ]
    assert why["rule"] in call("why", "shop-1").stdout


def test_seen_and_summary(box, call):
    assert call("summary").stdout == "\n"
    StandIn(box, "a").done()
    StandIn(box, "b").asking()
    StandIn(box, "c").working()
    assert call("summary").stdout == "🟡 1 blocked 🔵 1 done 🟢 1 running\n"
    call("seen", "--all")
    assert call("summary", "--ascii").stdout == "1 blocked, 1 running, 1 idle\n"


@pytest.mark.parametrize("value", ["soon", "0", "-3", "nan"])
def test_a_bad_stale_time_is_a_warning(call, value):
    done = call("ls", "--json", env={"VEERY_STALE_AFTER_MINUTES": value})
    assert "must be a number above zero" in json.loads(done.stdout)["warnings"][0]


def test_an_unknown_command_gets_a_suggestion(call):
    assert "veery status" in call("stauts", code=2).stderr


def test_ls_json_loads_nothing_heavy(box):
    StandIn(box, session="work").asking()
    script = "import sys, veery.cli.main as m; m.main(['ls', '--json']); print(*sys.modules)"

    def listed():
        return box.run(sys.executable, "-c", script, env={"VEERY_PROCESS_BACKEND": "native"}).stdout

    until(lambda: listed() and '"?"' not in (box.state / "usage.v1.json").read_text(), "a count")
    loaded = listed()
    heavy = {"dataclasses", "pathlib", "rich", "shutil", "textual", "tomllib", "wcwidth", "hashlib"}
    assert not heavy & set(loaded.splitlines()[-1].split())


def test_next_without_a_terminal_moves_the_attached_client(box):
    box.pane("sleep", "600")
    assert box.veery("next").stdout == "No agent needs you.\n"
    agent = StandIn(box, session="other").asking()
    assert "veery attach shop-1" in box.veery("next").stdout
    Viewer(box)
    assert box.veery("next").stdout == "shop-1: Bash: npm test\n"
    assert box.tmux("list-clients", "-F", "#{pane_id}") == agent.pane


def test_a_row_has_the_latest_prompt_and_a_path_within_the_worktree(box, call):
    shop = box.repository()
    agent = StandIn(box).done()
    agent.write(user("Now the config"), tool_use("c", "Write", file_path=f"{shop}/config.js"))
    agent.presence("waiting", "permission prompt")
    _, row, detail, *_ = call("ls").stdout.splitlines()
    assert row.endswith("Now the config") and detail.strip() == "Write: config.js"
    (shown,) = json.loads(call("ls", "--json").stdout)["agents"]
    assert (shown["task"], shown["last_prompt"]) == ("Add sales tax", "Now the config")
    assert shown["detail"] == f"Write: {shop}/config.js"


@pytest.mark.parametrize(
    ("detail", "shown"),
    [
        ("Bash: diff /shop/a '/shop/.b'", "Bash: diff a '.b'"),
        ("Read: /shop-2/a", "Read: /shop-2/a"),
        ("Read: /old/shop/a", "Read: /old/shop/a"),
        ("Bash: rm -r /shop/ /shop/*", "Bash: rm -r /shop/ /shop/*"),
    ],
)
def test_only_a_path_within_the_worktree_is_shortened(detail, shown):
    place = Checkout("shop", "/shop", "/shop")
    assert relative_detail(Agent("", "", "", State.IDLE, 1, None, detail, checkout=place)) == shown


def test_an_unknown_time_is_a_question_mark(box, call):
    (box.state / "status").mkdir(parents=True)
    entry = {"state": "idle", "updated_at": stamp(), "since": "1970-01-01T00:00:00Z"}
    (box.state / "status/ops.state").write_text(json.dumps(entry))
    assert call("ls").stdout.splitlines()[1].split()[3:5] == ["idle", "?"]
