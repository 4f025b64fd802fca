"""The fields of each command's `--json`, with their types."""

import json
import shlex
import subprocess

import pytest

from tests.release import scenery
from tests.release.promises import Offer, compact
from tests.release.scenery import ECHO, SLEEP, put
from tests.support.sandbox import until
from tests.support.sharing import member, plant, publish, worktree
from tests.support.standin import StandIn, stamp


@pytest.fixture
def offer(box):
    scenery.without_watcher(box)
    box.repository()
    return Offer()


@pytest.fixture
def ask(call, offer):
    def ask(line, *command, **how):
        words = [*shlex.split(line), "--json", *(["--", *command] if command else [])]
        return offer.add_fields(line, json.loads(call(*words, **how).stdout))

    return ask


def test_workers(call, ask, offer):
    ask("spawn echo --tmux --ready-wait --tag ci", *ECHO)
    ask("send echo hello")
    scenery.prints(call, "echo", "got hello")
    ask("logs echo")
    ask("peek echo --screen")
    ask("rename echo parrot")
    ask("respawn parrot")
    ask("kill parrot")
    ask("clean parrot --dry-run")
    ask("clean parrot")
    call("spawn", "fails", "--prompt", "hello", "--", "sh", "-c", "exit 3")
    ask("wait fails", code=1)
    call("spawn", "shot", "--", "sh", "-c", "kill -9 $$")
    ask("wait shot", code=1)
    ask("spawn sleeps", *SLEEP)
    ask("wait sleeps --timeout 0.01", code=124)
    ask("wait sleeps --for running")
    ask("delete sleeps")
    offer.keeps("json-workers")


def test_worktrees(call, ask, offer):
    for name in ("tax", "vat"):
        call("spawn", name, "--worktree", "--", "sh", "-c", f"echo {name} >cart.py")
        call("wait", name)
    ask("status tax")
    ask("diff tax")
    ask("diff tax --stat")
    ask("clean tax", code=4)
    ask("merge tax --commit Tax --squash --clean")
    ask("delete vat --force")
    offer.keeps("json-worktrees")


def test_driving_an_agent(box, call, ask, offer, claude):
    call("spawn", "tax", "--ready-wait")
    ask(f"send tax '{scenery.ASKED_ABOUT}'")
    ask("wait tax", code=4)
    ask("peek tax")
    offer.add_fields("next", box.json("next"))
    box.veery("next", "--quiet")
    ask("answer tax 2")
    ask("wait tax --timeout 30")
    ask("reply tax")
    ask("interrupt tax")
    offer.keeps("json-driving")


def test_the_fleet(box, call, ask, offer):
    tax = worktree(box, "tax")
    plant(box, publish(box), {"dana": member("OAuth", stamp(), changed_files=["cart.py"])})
    for folder in (box.cwd, tax):
        put(folder / "cart.py", folder.name)
    put(box.cwd / ".claude/loop-state.json", json.dumps(scenery.LOOP))
    call("ls")  # turns that ended before the first look count as seen
    scenery.at_work(StandIn(box, "busy", session="work"))
    StandIn(box, "asking", cwd=tax).asking()
    StandIn(box, "done", cwd=tax).done()
    StandIn(box, "failed", cwd=tax).failed()
    call("report", "waiting_for_input", "--id", "deploy", "--reason", "question", "--detail", "Go?")
    call("workflow", "step", "build", "start")
    call("workflow", "progress", "3/8", "Add tax")
    call("log", "phase", "build", "RED", "start")
    ask("broadcast Prices")
    for line in ("team join --yes --name me", "team sync", "team status", "overlaps", "activity"):
        ask(line)
    for line in ("ls", "summary", "status busy", "status .", "why asking", "why busy"):
        ask(line)
    for line in ("workflow", "workflow show", "workflow log", "team leave", "broadcast --clear"):
        ask(line)
    call("why", "asking", "--export", "../evidence.json")
    ask("why --replay ../evidence.json")
    offer.keeps("json-fleet")


def test_projects(box, ask, offer):
    gone = StandIn(box).done()
    gone.kill()
    gone.presence_file.unlink()
    put(box.home / "code/notes/todo.txt", "")
    for line in ("status .", "status ../notes", "project add", "project list", "project remove"):
        ask(line)
    offer.keeps("json-projects")


def test_the_watcher_and_its_streams(box, ask, offer):
    told = box.home / "told"
    box.configure(f'[notify]\nchannels = []\ncommand = "cat >{told}.new && mv {told}.new {told}"')
    agent = StandIn(box, "tax").asking()
    command = box.bin / "veery", "watch", "--json", "--heartbeat", "0.1"
    lines = map(json.loads, box.start(*command, stdout=subprocess.PIPE).stdout)

    def read(kind):
        found = until(lambda: (line := next(lines))["type"] == kind and line, f"a line {kind}")
        offer.add_fields(f"watch {kind}", found)

    read("fleet")
    ask("watcher start")
    offer.add_fields(
        "notify.command", json.loads(until(lambda: told.exists() and told.read_text()))
    )
    ask("timeline tax")
    ask("watcher stop")
    agent.presence("busy")
    read("changed")
    box.veery("report", "idle")
    read("added")
    box.veery("report", "--end")
    read("removed")
    read("heartbeat")
    offer.keeps("json-watcher")


def test_setup_and_diagnose(box, call, ask, offer):
    scenery.program(box.bin / "claude", "echo '2.1.358 (Claude Code)'")
    put(box.home / ".claude/settings.json", "{}\n")
    ask("setup --dry-run --project")
    ask("setup --yes --statusline --mcp")
    ask("config tmux")
    report = json.loads(call("diagnose", "--json", code=None).stdout)
    offer.add_fields("diagnose", report)
    offer.add("diagnose names", *(compact(check["check"]) for check in report["checks"]))
    ask("setup --yes --remove")
    offer.keeps("json-setup")
