"""Keys, in real tmux. Those for a worker's life are in tests/live/test_dashboard.py."""

import json
from pathlib import Path

from tests.support.dashboard import simulated_worker, use_dashboard
from tests.support.sandbox import until
from tests.support.standin import StandIn
from tests.support.viewer import Viewer
from veery.demo.sandbox import install_simulator
from veery.demo.scenarios import SCENARIOS
from veery.fleet.scan import scan_fleet


def prompt_of(name):
    return next(scenario.prompt for scenario in SCENARIOS if scenario.name == name)


def test_pick_an_answer_and_interrupt(box, call):
    simulated_worker(box, call, "w")
    call("send", "w", prompt_of("retries"))

    async def visit(user):
        await user.see("waiting: question")
        await user.press("a")
        await user.see("n  Dismiss")
        await user.press("2")
        await user.see("answered w: In Redis")
        await user.see("idle: done")
        box.veery("send", "w", prompt_of("audit"))
        await user.see("Bash: python audit.py")
        await user.press("i")
        await user.see("Interrupt w?")
        await user.press("y")
        await user.see("idle: interrupted")

    use_dashboard(box, visit)


def test_a_prompt_that_is_refused_is_kept(box):
    StandIn(box, session="work").asking()

    async def visit(user):
        await user.see("waiting")
        await user.press("s")
        await user.see("To shop-1")
        await user.press("Z", "Q", "enter")
        await user.see("nothing was sent")
        await user.press("s")
        await user.see("ZQ")

    use_dashboard(box, visit)


def test_a_form_that_is_submitted_twice_closes_once(box):
    StandIn(box, session="work").asking()

    async def visit(user):
        await user.see("waiting")
        await user.press("s")
        await user.see("To shop-1")
        await user.press("Z")
        form = user.app.screen
        form.on_prompt_box_submitted()
        form.on_prompt_box_submitted()
        await user.see("nothing was sent")

    use_dashboard(box, visit)


def shown_pane(box):
    return box.tmux("list-clients", "-F", "#{pane_id}")


def test_jump_from_a_popup_and_next_by_their_keys(box, call):
    box.pane("sleep", "600")
    scan_fleet()
    asking = StandIn(box, "asks", session="other").asking()
    done = StandIn(box, "done", session="other").done()
    viewer = Viewer(box)
    call("setup", "--tmux", "--yes")
    viewer.press("C-b", "V")
    until(lambda: "waiting: permission" in viewer.screen(), "the popup", explain=viewer.screen)
    viewer.press("Enter")
    until(lambda: shown_pane(box) == asking.pane, "the jump")
    until(lambda: "│" not in viewer.screen(), "the popup close")
    viewer.press("C-b", "N")
    until(lambda: shown_pane(box) == done.pane, "the next", explain=viewer.screen)
    until(lambda: [a.name for a in scan_fleet().agents if a.needs_you] == ["asks"], "it seen")


def test_jump_from_outside_tmux_attaches_and_comes_back(box):
    agent = StandIn(box, session="work").asking()
    outer = ("-S", box.root / "outer")
    box.tmux(*outer, "new-session", "-d", "env", "-u", "TMUX", "veery")

    def see_dashboard():
        until(lambda: "by project" in box.tmux(*outer, "capture-pane", "-p"), "the dashboard")

    see_dashboard()
    box.tmux(*outer, "send-keys", "Enter")
    until(lambda: shown_pane(box) == agent.pane, "the client")
    box.tmux("detach-client", "-s", "work")
    see_dashboard()


def test_a_set_up_command_is_shown_whole_and_approved_as_it_was_shown(box):
    install_simulator(str(box.bin))
    settings = box.repository() / ".veery.toml"
    command = "true\nveery: warning: x 2>/dev/null; touch ~/first"
    settings.write_text(f"worktree.setup = {json.dumps(command)}")

    async def visit(user):
        async def ask_to_start(*keys):
            await user.press("c")
            await user.see("New worker")
            await user.press(*keys, "enter", "enter")
            await user.see("Run the set-up command?")
            return user.app.screen.text.plain

        await user.see("No agents yet")
        assert await ask_to_start("w") == command
        settings.write_text('worktree.setup = "touch ~/second"')
        await user.press("y")
        await user.see("touch ~/second")
        assert not list(box.home.glob("[fs][ie]*"))
        await user.press("y")
        await user.see("started w")

    use_dashboard(box, visit)
    assert [file.name for file in box.home.glob("[fs][ie]*")] == ["second"]


def test_a_delete_loses_only_what_it_showed(box, crew):
    (box.repository() / ".gitignore").write_text("*.log\n")
    box.run("sh", "-c", "git add . && git commit -qm ignore")
    script = "trap 'echo late >work.py; exit' TERM; touch a.log; sleep 600 & wait"
    tree = Path(crew.spawn("w", "--worktree", script=script)["cwd"])
    until((tree / "a.log").exists)

    async def visit(user):
        await user.see("running")
        await user.press("D")
        await user.see("ignored: a.log")
        await user.press("y")
        await user.see("untracked: work.py")
        await user.press("n")

    use_dashboard(box, visit)
    assert (tree / "work.py").read_text() == "late\n"


def test_quitting_does_not_cut_an_action_short(box, crew):
    install_simulator(str(box.bin))
    box.repository()
    box.configure('worktree.setup = "touch ~/begun; until [ -e ~/gate ]; do sleep 0.02; done"')
    pane = box.pane("sh", "-c", f"cd {box.cwd} && exec veery")
    for shown, key in (("No agents yet", "c"), ("New worker", "w"), ("Name      w", "Enter")):
        until(lambda shown=shown: shown in box.screen(pane), shown)
        box.tmux("send-keys", "-t", pane, key)

    def press_start():
        box.tmux("send-keys", "-t", pane, "Enter")
        return (box.home / "begun").exists()

    until(press_start, "the set-up begin", explain=lambda: box.screen(pane))
    box.pane("sleep", "600")
    box.tmux("kill-pane", "-t", pane)
    (box.home / "gate").touch()
    until(lambda: crew.entry("w")["reason"] == "ready", "the worker start")
