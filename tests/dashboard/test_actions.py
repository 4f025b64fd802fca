"""Keys, in real tmux. Those for a worker's life are in tests/live/test_dashboard.py."""

from tests.support.dashboard import simulated_worker, use_dashboard
from tests.support.sandbox import until
from tests.support.standin import StandIn
from tests.support.viewer import Viewer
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
