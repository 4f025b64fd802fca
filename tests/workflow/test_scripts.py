"""`veery workflow` and `veery log`."""

import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from veery.operations.workflow import log_agent
from veery.system import files, paths
from veery.system.checkout import locate
from veery.workflow import history, store


def agents(workflow):
    return [(agent["type"], agent["task"]) for agent in workflow["activeAgents"]]


def test_steps_move_along_the_chain(box, call, show):
    (box.cwd / ".veery.toml").write_text('[workflow]\nchain = ["plan", "build", "review", "ship"]')
    call("workflow", "step", "plan", "start")
    call("workflow", "step", "plan", "failed")
    call("workflow", "step", "build", "start")
    call("log", "phase", "build", "Red", "start")
    call("workflow", "progress", "3/8", "Add tax")
    call("workflow", "step", "Build", "start")
    shown = show()
    assert (shown["activeStep"], shown["tddPhase"]) == ("build", "red")
    assert (shown["progress"], shown["currentTask"]) == ({"current": 3, "total": 8}, "Add tax")
    assert shown["supervisor"] == "watching"
    assert "3/8" in call("workflow").stdout

    call("workflow", "supervisor", "intervening")
    call("workflow", "step", "review", "start")
    shown = show()
    assert (shown["tddPhase"], shown["supervisor"]) == (None, "intervening")
    places = [("plan", "failed"), ("build", "done"), ("review", "active"), ("ship", "pending")]
    assert list(shown["chainState"].items()) == places

    call("workflow", "clear")
    assert "no workflow" in call("workflow", "show").stdout
    entries = json.loads(call("workflow", "log", "--json").stdout)["entries"]
    assert [entry["text"] for entry in entries][2:4] == ["build start", "build Red start"]
    assert len(call("workflow", "log").stdout.splitlines()) == len(entries) == 9


@pytest.mark.parametrize(
    ("words", "phase"),
    [
        ("build REFACTOR start", "refactor"),
        ("x:build green START", "green"),
        ("build RED complete", None),
        ("build SETUP start", None),
        ("review RED start", None),
    ],
)
def test_only_the_start_of_a_tdd_phase_sets_it(call, show, words, phase):
    call("log", "phase", *words.split())
    assert show()["tddPhase"] == phase
    assert words in call("workflow", "log").stdout


def test_the_tdd_commands_are_a_setting(box, call, show):
    box.configure('workflow.tdd_commands = ["fix"]')
    call("log", "phase", "fix", "red", "start")
    call("log", "phase", "build", "green", "start")
    assert show()["tddPhase"] == "red"


def test_the_supervisor_intervenes_until_the_last_agent_is_back(call, show):
    call("log", "agent", "review", "Explore", "starting: one")
    call("log", "agent", "review", "Explore", "starting: two")
    call("log", "agent", "review", "Plan", "halfway")
    call("log", "agent", "review", "Explore", "completed: two")
    assert (agents(show()), show()["supervisor"]) == ([("Explore", "one")], "intervening")
    call("log", "agent", "review", "Explore", "completed: whatever")
    assert (agents(show()), show()["supervisor"]) == ([], "watching")


def test_each_caller_has_its_own_agents_and_those_with_no_owner(call, show):
    for owner in "ab":
        env = {"CLAUDE_CODE_SESSION_ID": owner}
        call("log", "agent", "build", "Plan", f"starting: for {owner}", env=env)
    call("log", "agent", "build", "Plan", "starting: for all")
    oldest = [show(caller)["activeAgent"]["task"] for caller in "abc"]
    assert oldest == ["for a", "for b", "for all"]
    call("log", "phase", "review", "SETUP", "start", env={"CLAUDE_CODE_SESSION_ID": "a"})
    assert agents(show()) == [("Plan", "for b")]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("shop/.claude/agents/tax.md", ""),
        (".claude/agents/money/x.md", '\ufeff---\r\nname:  "Tax" \r\n---\r\n'),
        (".claude/plugins/cache/market/money/1.0/agents/tax.md", ""),
        (".config/veery/config.toml", 'workflow.agent_types = ["tax"]'),
    ],
)
def test_an_agent_type_must_be_known(box, call, show, file, content):
    assert "not a known agent type" in call("log", "agent", "build", "tax", "starting: a").stderr
    assert "warning 'tax' is not a known" in call("workflow", "log").stdout
    (box.home / file).parent.mkdir(parents=True)
    (box.home / file).write_text(content)
    assert not call("log", "agent", "build", "tax", "starting: b").stderr
    assert agents(show()) == [("agent", "a"), ("tax", "b")]


def test_each_worktree_has_one_state(box, call, show):
    main = box.repository()
    box.git("worktree", "add", "../other")
    (main / "src").mkdir()
    call("workflow", "step", "build", "start", cwd=main / "src")
    assert (show()["activeStep"], show(cwd=main / "../other")["activeStep"]) == ("build", None)


def test_the_state_of_a_removed_worktree_goes(box, call, show):
    (gone := box.home / "gone").mkdir()
    for folder in (gone, box.cwd):
        call("workflow", "step", "build", "start", cwd=folder)
    gone.rmdir()
    store.prune()
    gone.mkdir()
    assert (show()["activeStep"], show(cwd=gone)["activeStep"]) == ("build", None)


def test_simultaneous_updates_lose_nothing(box, show):
    def log(number):
        log_agent(locate(str(box.cwd)), "build", "Plan", f"starting: {number}")

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(log, range(32)))
    assert sorted(int(task) for _, task in agents(show())) == list(range(32))
    assert len(history.read(str(box.cwd))) == 32


def test_an_update_that_meets_a_held_lock_counts_at_once_and_only_once(box, call, show):
    with files.lock(paths.state("locks", f"workflow-{paths.key(str(box.cwd))}")):
        assert not call("log", "agent", "build", "Plan", "starting: a").stderr
        assert agents(show()) == [("Plan", "a")]
        stored = [file for file in (box.state / "workflow").rglob("*") if file.is_file()]
        assert {stat.S_IMODE(file.stat().st_mode) for file in stored} == {0o600}
    call("log", "agent", "build", "Plan", "completed")
    assert agents(show()) == []
    assert not os.listdir(store.path(str(box.cwd), "waiting"))


def test_log_never_fails_its_caller(box, call):
    (box.state / "workflow").write_text("in the way")
    assert "not updated" in call("log", "phase", "build", "red", "start").stderr
    call("workflow", "step", "build", "start", code=1)


def test_a_damaged_state_is_set_aside_and_a_newer_one_is_left_alone(box, call, show):
    file = store.path(str(box.cwd))
    files.write_atomic(file, b'{"version": 1, "st')
    assert "damaged" in call("workflow", "show").stderr
    call("log", "phase", "build", "red", "start")
    assert show()["tddPhase"] == "red"
    assert list((box.state / "workflow").glob("*.damaged-*"))

    files.write_atomic(file, b'{"version": 99}')
    assert "newer veery" in call("log", "phase", "build", "green", "start").stderr
    assert files.read_bytes(file) == b'{"version": 99}'


@pytest.mark.parametrize(
    "words", ["workflow progress 9/8", "workflow progress three", "workflow step a b", "log phase"]
)
def test_bad_usage(call, words):
    assert words.split()[1] in call(*words.split(), code=2).stderr
