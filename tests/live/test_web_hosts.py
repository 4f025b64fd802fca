"""The web page on the agents of another host, through a real sshd."""

from tests.support import sshd
from tests.support.browser import Visitor
from tests.support.installed import stop_watcher
from tests.support.sandbox import Sandbox
from tests.support.standin import StandIn
from tests.support.web import Server


def test_a_hosts_dialog_conversation_diff_check_and_landing(box, browser):
    with Sandbox() as there:
        stop_watcher(box), stop_watcher(there)
        box.configure('hosts = ["build"]')
        sshd.Server(box, there)
        user = Visitor(browser, Server(box).link, "desktop")
        StandIn(there, "far").asking("make deploy")
        user.press("Allow", user.card("build:far", "make deploy"))
        user.told("far is in no tmux pane")  # as the host says
        user.follow("build:far")
        user.page.reload()
        user.see("Add sales tax", ".prompt")

        repository = there.repository()
        (repository / ".veery.toml").write_text('worktree.check = "cat cart.py"')
        script = "echo price = 2 >cart.py; exec sleep 600"
        there.veery("spawn", "w", "--worktree", "--", "sh", "-c", script)
        user.follow("build:w")
        user.tab("Diff")
        user.see("price = 2", ".line.added")
        user.tab("Check")
        user.press("Run check")
        user.agree("Run it", "cat cart.py")
        user.see("$ cat cart.py\nprice = 2")
        user.press("Delete")
        user.agree("Delete")
        user.told("cart.py")
        user.press("Kill")
        user.agree("Kill")
        user.told("killed build:w")
        user.press("Land")
        user.agree("Land", "cart.py")
        user.see("on main")
        assert (repository / "cart.py").read_text() == "price = 2\n"
        user.audit()
