import re
from pathlib import Path

import pytest

from tests.support.installed import stop_watcher
from veery import api
from veery.demo.stage import install_stand_in


def test_a_workers_life(box):
    stop_watcher(box)
    install_stand_in(str(box.bin))
    changes = api.watch()
    worker = api.spawn("w", cwd=box.repository(), prompt="Go")
    assert next(changes)[0] == "added"
    changes.close()
    assert api.wait("w") == "needs_input"
    with pytest.raises(api.Refused):
        api.send("w", "More")
    assert api.answer("w", "allow", dialog_id=api.status("w")["dialog_id"]) == "Yes"
    assert (api.wait("w"), api.interrupt("w")) == ("done", False)
    assert "simulated" in api.reply("w")
    assert api.project_status(box.cwd)["live"]
    assert [agent["id"] for agent in api.agents()] == [worker["id"]]
    assert api.kill("w")
    api.clean("w")
    with pytest.raises(api.NoSuchTarget):
        api.status("w")


def test_every_public_name_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/scripting.md").read_text()
    assert set(api.__all__) <= set(re.findall(r"`(\w+)[`(]", manual))
