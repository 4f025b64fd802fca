"""The queue, the history and lost agents in the dashboard."""

from tests.support.dashboard import use_dashboard
from tests.support.installed import program
from tests.support.standin import StandIn
from veery.operations.queue.edit import list_queue


def test_follow_ups_are_queued_and_changed(box, call):
    StandIn(box, session="work").working()
    call("send", "shop-1", "--queue", "first")

    async def visit(user):
        await user.see("queued (1 prompt)")
        await user.press("f")
        await user.see("after its turn")
        await user.press("x", "enter")
        await user.see("queued (2 prompts)")
        await user.press("w")
        await user.see("prompt  x")
        await user.press("j", "K")
        await user.until(lambda: user.app.screen.items[0].text == "x")
        await user.press("e")
        await user.see("For shop-1")
        await user.press("y", "enter")
        await user.see("prompt  xy")
        await user.press("j", "d")
        await user.see("Drop the prompt of shop-1?")
        await user.press("y")
        await user.see("dropped the prompt")

    use_dashboard(box, visit)
    assert [item.text for item in list_queue()] == ["xy"]


def test_a_lost_agent_is_offered_and_a_conversation_found(box, call):
    program(box.bin / "claude", 'test "$1" = --version || exec sleep 600')
    StandIn(box, "lost", session="work").done()
    StandIn(box).done("A [bold]zebra")
    call("ls")
    box.tmux("kill-server")
    call("delete", "shop-1")

    async def visit(user):
        await user.see("1 agent can be brought back (lost): R")
        await user.press("R")
        await user.see("Bring back 1 agent?")
        await user.press("y")
        await user.see("resumed lost")
        await user.press("H")
        await user.see("2 conversations")
        await user.press(*"zeb")
        await user.see("1 conversation ")
        await user.see("A [bold]zebra")
        await user.press("r", "enter")
        await user.see("Bring it back?")
        await user.press("y")
        await user.see("resumed shop-1")

    use_dashboard(box, visit)
