"""Answers in words and to whole forms, up to the hook that takes them."""

from tests.support.dashboard import use_dashboard
from tests.support.forms import choice, form
from tests.support.holding import Holding


def test_a_form_is_filled_in(box):
    questions = (choice("Which?", "Aa", "[b]"), choice("And?", "Cc", "Dd", "Ee", multiple=True))
    agent = Holding(box).ask("AskUserQuestion", **form("claude", *questions).calls[0].arguments)

    async def visit(user):
        await user.see("waiting: question")
        await user.press("a")
        await user.see("f  Fill in")
        await user.press("f")
        await user.see("your own words")
        await user.press("space", "down", "space", "shift+tab", "enter")  # the second is open
        await user.press("space", "tab", "7", "enter", "enter")
        await user.until(lambda: agent.waiting.poll() is not None, "the hook end")
        agent.go_on()
        await user.see("answered shop-1: [b]; Cc, 7")

    use_dashboard(box, visit)
    assert agent.decision()["updatedInput"]["answers"] == {"Which?": "[b]", "And?": "Cc, 7"}


def test_a_denial_is_explained(box):
    agent = Holding(box).ask("Bash", command="rm -r build")

    async def visit(user):
        await user.see("waiting: permission")
        await user.press("a")
        await user.see("t  Deny, and say why")
        await user.press("t")
        await user.see("Tell shop-1 why not")
        await user.press("Z", "enter")
        await user.until(lambda: agent.waiting.poll() is not None, "the hook end")

    use_dashboard(box, visit)
    assert agent.decision() == {"behavior": "deny", "message": "The user denied this, and said:\nZ"}
