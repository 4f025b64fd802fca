from unittest import mock

import pytest

from tests.support.standin import StandIn
from tests.support.viewer import Viewer
from veery.overview.fleet import current_fleet, scan_overview
from veery.system import programs
from veery.watcher import focus
from veery.watcher import marks as module
from veery.watcher.focus import Focus
from veery.watcher.marks import Marks, clear_everywhere
from veery.watcher.task import Update

THEME = "#[fg=red]<#I,#W> $HOME \\ ' \" ; #{?window_zoomed_flag,Z,}"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(module, "_RECHECK_S", 0)
    monkeypatch.setattr(module, "_SHOWN_FOR_S", 1e-9)


def mark(box, pane):
    return box.tmux("display", "-p", "-t", pane, "#{@veery_state} #{@veery_icon}").strip()


def options(box, pane):
    return box.tmux("show", "-w", "-t", pane, ";", "show", "-gw", ";", "list-windows", "-F", "#W")


def test_a_window_shows_its_roll_up_until_the_last_agent_has_been_seen_gone(box, run_task):
    box.pane("-n", "shell", "sleep", "600")
    pane = box.pane("-n", "edit", "sleep", "600")
    before = options(box, pane)
    split = ("split-window", "-dP", "-F", "#{pane_id}", "-t", pane, "sleep", "600")
    first = StandIn(box, pane=box.tmux(*split)).working()
    second = StandIn(box, pane=box.tmux(*split)).asking()
    viewer, marks = Viewer(box), Marks()
    run_task(marks)
    assert (mark(box, pane), mark(box, "%0")) == ("running 🟢", "")
    viewer.see_in_bar("0:shell* 🟢!1:edit")
    first.kill()
    run_task(marks)
    assert mark(box, pane) == "waiting_for_input 🟡"
    second.kill()
    run_task(marks, marks)
    viewer.see_in_bar("⚫1:edit")
    box.tmux("select-window", "-t", pane)
    run_task(marks)
    assert options(box, pane) == before


@pytest.mark.parametrize("scope", ["-gw", "-w"])
def test_the_users_format_survives_even_a_killed_watcher(box, run_task, scope):
    pane = StandIn(box, pane=box.pane("-n", "edit", "sleep", "600")).working().pane
    box.tmux("set", scope, "window-status-format", THEME)
    plain, before = box.tmux("display", "-p", "#{window-status-format}"), options(box, pane)
    run_task(Marks(), Marks())
    wrapped = box.tmux("display", "-p", "#{window-status-format}")
    assert (wrapped.count("@veery_icon"), wrapped.endswith(plain)) == (1, True)
    clear_everywhere()
    assert options(box, pane) == before


def test_a_new_theme_shows_through(box, run_task):
    StandIn(box, session="work").working()
    marks = Marks()
    run_task(marks)
    box.tmux("set", "-gw", "window-status-current-format", "new")
    run_task(marks)
    assert box.tmux("display", "-p", "#{E:window-status-current-format}") == "🟢new"


@pytest.mark.parametrize("name", [None, "a 'b' ##(x) é;."])
def test_renaming_does_not_stack_and_is_undone(box, run_task, name):
    box.configure("tmux.rename_windows = true")
    agent = StandIn(box, pane=box.pane(*(["-n", name] if name else []), "sleep", "600")).working()
    shown = "#{automatic-rename}" if name is None else "#{automatic-rename} #W"
    before, marks = box.tmux("display", "-p", shown), Marks()
    run_task(marks)
    assert box.tmux("display", "-p", "#W") == "🟢claude"
    agent.presence("idle", ago=5)
    agent.transcript.unlink()
    run_task(marks, Marks())
    assert box.tmux("display", "-p", "#W") == "🔵claude"
    marks.finish(replaced=False)
    assert box.tmux("display", "-p", shown) == before
    assert "@veery" not in box.tmux("show", "-w")


def test_a_name_that_could_not_be_put_back_is_kept(box, run_task):
    box.configure("tmux.rename_windows = true")
    StandIn(box, pane=box.pane("-n", "cd $HOME", "sleep", "600")).working()
    name = box.tmux("display", "-p", "#W")
    run_task(Marks())
    assert box.tmux("display", "-p", "#{E:window-status-format}") == f"🟢0:{name}*"


def test_another_state_folders_marks_are_left_alone(box, run_task, monkeypatch):
    pane = StandIn(box, session="work").hook("UserPromptSubmit").pane
    run_task(Marks())
    monkeypatch.setenv("VEERY_STATE_DIR", str(box.home / "other"))
    run_task(Marks())
    clear_everywhere()
    assert mark(box, pane) == "running 🟢"


def test_tmux_calls_do_not_grow_with_the_agents(box, run_task, monkeypatch):
    calls, run = [], programs.run
    monkeypatch.setattr(programs, "run", lambda *a, **k: calls.append(a) or run(*a, **k))
    counts = []
    for number in (1, 6):
        agents = [StandIn(box, session="work").working() for _ in range(number)]
        calls.clear()
        run_task(Marks())
        counts.append(len(calls))
        assert {mark(box, agent.pane) for agent in agents} == {"running 🟢"}
    assert counts == [3, 3]


def test_many_windows_are_marked_in_slices_and_a_change_goes_first(box, run_task, monkeypatch):
    monkeypatch.setattr(module, "_BATCH_COST", 1)
    monkeypatch.setattr(module, "_RECHECK_S", 600)
    agents, marks = [StandIn(box, session="work").working() for _ in range(4)], Marks()

    def marked():
        run_task(marks)
        return box.tmux("list-windows", "-F", "#{?@veery_icon,#{@veery_icon},-}").split()

    assert marked() == ["🟢", "-", "-", "-"]
    agents[3].asking()
    assert marked() == ["🟢", "-", "-", "🟡"]
    agents[0].asking()
    assert marked() == ["🟡", "-", "-", "🟡"]
    box.tmux("kill-pane", "-t", agents[1].pane)
    assert marked() == ["🟡", "🟢", "🟡"]
    marks.finish(replaced=False)
    assert "veery" not in box.tmux("show", "-w", "-t", agents[3].pane)
    assert not box.tmux("list-windows", "-F", "#{@veery_icon}").strip()


def test_looking_at_the_pane_counts_as_seen(box, run_task):
    run_task()
    StandIn(box, "shown", session="work").done()
    StandIn(box, "hidden", session="work").done()
    assert [a.name for a in run_task(Focus()).agents if a.needs_you] == ["shown", "hidden"]
    Viewer(box)
    run_task(Focus())
    assert [a.name for a in run_task().agents if a.needs_you] == ["hidden"]


def test_with_an_old_list_of_panes_tmux_is_asked_only_at_a_glance(box, run_task, monkeypatch):
    run_task()
    box.pane("sleep", "600")
    agent = StandIn(box, session="work").done()
    Viewer(box)
    (fleet, context), task = scan_overview(), Focus()
    box.tmux("select-window", "-t", agent.pane)
    monkeypatch.setattr(programs, "run", run := mock.Mock(wraps=programs.run))

    def at(seconds):
        """When it wants to look next, its calls of tmux, and whether the agent is still unseen."""
        monkeypatch.setattr(focus, "time", mock.Mock(monotonic=lambda: seconds))
        run.reset_mock()
        wait = task.run(Update(fleet._replace(now=fleet.now + 1), context))
        return wait, run.call_count, current_fleet().agents[0].needs_you

    assert [at(0), at(1), at(1.5)] == [(1.5, 0, True), (0.5, 0, True), (1.5, 1, False)]
