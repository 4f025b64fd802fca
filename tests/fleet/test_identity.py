"""Which entry is which: names, windows, background jobs, and programs that share Claude's hooks."""

import json
import os

from tests.support.sandbox import until
from tests.support.standin import StandIn, replace, stamp, user
from veery.agents.codex.rollouts import Threads
from veery.fleet.scan import scan_fleet


def listed(*fields):
    return [tuple(getattr(agent, f) for f in fields) for agent in scan_fleet().agents]


def test_any_agent_can_be_renamed_and_keeps_the_name(box, call):
    agent, other = StandIn(box).done(), StandIn(box, "other").done("Mine.")
    call("rename", agent.name, "tax")
    assert call("reply", "tax").stdout == "Finished.\n"
    assert "already exists" in call("rename", other.name, "tax", code=1).stderr
    call("rename", other.name, "a/b", code=2)
    call("rename", "tax", "shop-1")
    call("rename", other.name, "tax")
    assert call("reply", "tax").stdout == "Mine.\n"
    other.kill()
    assert ("tax", "stopped") in listed("name", "state")


def test_a_windows_name_is_a_target_but_not_for_ending_things(box, call):
    agent = StandIn(box, session="work").done("By window.")
    StandIn(box, "webhooks", session="work").done()
    box.tmux("rename-window", "-t", agent.pane, "web")
    assert call("reply", "web").stdout == "By window.\n"
    call("delete", "web", code=3)


def test_cursor_does_not_show_as_claude(box):
    StandIn(box).hook("beforeSubmitPrompt", cursor_version="2.4.0", prompt="Go")
    assert (scan_fleet().agents, list(box.state.glob("[sr][pe]*/claude.*"))) == ((), [])


def move(box, origin, **state):
    """The origin's conversation goes on as the job `j`. Returns the job's process."""
    job = StandIn(box, "side answer")
    fields = {"state": "working", "tempo": "active", "cwd": str(box.cwd), "createdAt": stamp(1)}
    fields |= {"sessionId": job.session_id, "movedFromSessionId": origin.session_id}
    replace(origin.config / "jobs/j/state.json", json.dumps(fields | state))
    origin.presence("busy", parkedJobId="j")
    return job


def test_a_conversation_that_moves_to_a_job_stays_one_entry(box):
    origin = StandIn(box, session="work").working().hook("UserPromptSubmit", prompt="Go")
    ((id,),) = listed("id")
    job = move(box, origin, createdAt=stamp(), tempo="blocked", needs="send a prompt to start")
    assert listed("id", "state") == [(id, "running")]  # before the job has a process

    job.write(user("Add sales tax")).presence("busy", jobId="j", unwatched=True)
    assert listed("id", "state", "tmux") == [(id, "running", None)]
    job.done().presence("idle", jobId="j")
    box.tmux("select-pane", "-t", origin.pane, "-T", "side answer")
    assert [(a.id, a.reason, a.tmux.pane) for a in scan_fleet().agents] == [
        (id, "done", origin.pane)
    ]
    for title in ("claude agents", "1 awaiting input · claude agents"):
        box.tmux("select-pane", "-t", origin.pane, "-T", title)
        assert listed("tmux") == [(None,)]  # it shows on some other terminal

    origin.kill()
    assert listed("id", "state") == [(id, "idle")]


def test_a_jobs_process_is_no_entry_while_it_exits(box):
    origin = StandIn(box)
    job = move(box, origin, state="stopped").done().hook("UserPromptSubmit").hook("Stop")
    spare = StandIn(box).hook("SessionStart")
    origin.kill()
    job.presence_file.unlink()
    assert not {job.pid, spare.pid} & {pid for (pid,) in listed("pid")}
    assert (spare.presence("idle").pid,) in listed("pid")


def test_a_job_that_has_stopped_leaves_nothing_running(box):
    origin = StandIn(box).working().hook("UserPromptSubmit", prompt="Go")
    move(box, origin, state="stopped")
    origin.presence("busy", parkedJobId="j", ago=5)
    until(lambda: listed("state", "reason") == [("idle", "interrupted")], "the turn's end")


def test_codex_goes_on_in_a_new_rollout_after_an_edit(box):
    thread = "019b0000-0000-7000-8000-000000000001"  # of 8 December 2025
    names = [
        f"2025/12/08/rollout-2025-12-08T22-05-00-{thread}.jsonl",
        f"2025/12/20/rollout-2025-12-20T09-00-00-{thread}_019b3b00-0000-7000-8000-000000000002.jsonl",
        f"2025/12/20/rollout-2025-12-20T08-00-00-{thread}_019b3c00-0000-7000-8000-000000000003.jsonl",
    ]
    for name in names:
        replace(box.home / "sessions" / name, "")
        found = Threads(str(box.home)).rollout(thread[:29])
        assert os.path.relpath(found, box.home / "sessions") == name
