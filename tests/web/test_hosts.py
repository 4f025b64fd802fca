"""The page's requests about agents of another host, which go through a real sshd."""

from tests.support import sshd
from tests.support.installed import stop_watcher
from tests.support.sandbox import Sandbox, until
from tests.support.standin import StandIn
from tests.support.web import Server


def test_a_hosts_dialog_conversation_diff_check_and_landing(box):
    with Sandbox() as there:
        stop_watcher(box), stop_watcher(there)
        box.configure('hosts = ["build"]')
        sshd.Server(box, there)
        server = Server(box).log_in()
        far = StandIn(there, "far").asking("make deploy")
        id = server.agent("build:far")
        shown = server.dialog(id)
        assert shown["text"] == "Bash: make deploy"
        assert server.view("conversation", agent=id)["messages"][0]["body"] == ["Add sales tax"]
        far.asking("make clean")
        refusal = server.do("answer", agent=id, shown=shown["shown"], choices=["allow"])
        assert refusal["error"]["code"] == "dialog_changed"

        repository = there.repository()
        (repository / ".veery.toml").write_text('worktree.check = "cat cart.py"')
        script = "echo price = 2 >cart.py; exec sleep 600"
        there.veery("spawn", "w", "--worktree", "--", "sh", "-c", script)
        id = server.agent("build:w")
        (file,) = until(lambda: server.view("diff", agent=id)["files"], "the change")
        assert (file["path"], file["added"], file["removed"]) == ("cart.py", 1, 1)
        assert "takes no prompts" in server.do("send", agent=id, text="ls")["error"]["message"]
        assert server.agree("check", agent=id)[0] == ["cat cart.py"]
        assert server.view("check", agent=id)["output"].strip() == "price = 2"
        assert server.agree("delete", agent=id)[1]["error"]["code"] == "would_lose"
        assert server.agree("kill", agent=id)[1]["told"].startswith("killed")
        assert "error" not in server.do("land", agent=id, message="Raise the price")
        assert (repository / "cart.py").read_text() == "price = 2\n"
