from tests.support.api import say
from tests.support.claude import bash
from tests.support.dashboard import use_dashboard


def test_a_key_allows_what_a_real_agent_asks(claude, box):
    agent = claude.start()

    async def visit(user):
        await user.see("idle: ready")
        agent.ask(bash("touch allowed"), say("It is there."))
        await user.see("waiting: permission")
        await user.press("a")
        await user.see("y  Allow")
        assert user.app.screen.text.plain == "Bash: touch allowed"
        await user.press("y")
        await user.see("idle: done")

    use_dashboard(box, visit)
    assert (box.cwd / "allowed").exists()
