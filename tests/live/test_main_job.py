"""A newcomer's first minutes, through the `veery` command alone.

scripts/check-install points VEERY_TEST_INSTALLED at a copy that was installed outside the checkout.
"""

import os

from tests.support.api import say
from tests.support.claude import bash
from tests.support.sandbox import BIN, until


def test_set_up_spawn_list_answer_and_move(claude, box):
    installed = os.path.realpath(os.environ.get("VEERY_TEST_INSTALLED", BIN / "veery"))
    (box.bin / "veery").unlink()
    (box.bin / "veery").symlink_to(installed)
    box.veery("setup", "--yes")
    prompt = claude.api.script(bash("touch made"), say("Made."))
    box.veery("spawn", "tax", "--prompt", prompt, "--ready-wait", timeout=120)
    box.veery("wait", "tax", code=4)
    assert "Bash: touch made" in box.veery("ls").stdout
    dashboard = box.pane("veery")
    until(lambda: "waiting: permission" in box.screen(dashboard), "the dashboard")

    # As after a move of the environment: the path that the hook recorded is gone.
    script = box.home / ".local/share/veery/hook.sh"
    assert installed in script.read_text()
    script.write_text(script.read_text().replace(installed, "/moved/away/veery"))
    box.veery("answer", "tax", "allow")
    box.veery("wait", "tax")
    assert box.veery("reply", "tax").stdout == "Made.\n"
    hooks = next(
        piece for piece in box.json("why", "tax")["evidence"] if piece["source"] == "hooks"
    )
    assert hooks["note"] == "Stop"
