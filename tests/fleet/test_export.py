import json
from pathlib import Path

import pytest

from tests.support.standin import StandIn
from veery.fleet.export import export, replay
from veery.model.agent import Agent
from veery.model.evidence import Claim, Source
from veery.model.states import State

EXPORTS = sorted((Path(__file__).parent / "exports").glob("*.json"))


@pytest.mark.parametrize("file", EXPORTS, ids=lambda file: file.stem)
def test_an_export_comes_to_its_verdict(file):
    verdict, _ = replay(str(file))
    found = {"state": verdict.state, "reason": verdict.reason, "certain": verdict.certain}
    assert found == json.loads(file.read_text())["verdict"]


def test_an_export_holds_none_of_the_users_text_and_replays(box, call):
    box.repository("secret-project")
    agent = StandIn(box, "secret-name").asking("echo secret")
    agent.hook("UserPromptSubmit", prompt="secret")
    launch = {
        "tool_name": "Agent",
        "tool_input": {"description": "secret", "subagent_type": "secret"},
    }
    agent.hook("PreToolUse", tool_use_id="secret", **launch)
    agent.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "echo secret"})
    file = box.home / "evidence.json"
    call("why", "secret-name", "--export", file)
    assert not [
        word for word in ("secret", str(box.home), agent.session_id) if word in file.read_text()
    ]
    replayed = json.loads(call("why", "--replay", file, "--json").stdout)
    assert [replayed[key] for key in ("state", "reason", "hooks")] == [
        "waiting_for_input",
        "permission",
        "waiting_for_input",
    ]
    file.write_text('{"version": 1, "claims": [1]}')
    assert "is not what" in call("why", "--replay", file, code=1).stderr


def test_an_export_leaves_out_a_title_and_a_path():
    notes = {
        "the title is 'Ready | Fix the secret'": "the title is",
        'the title is "Zoë\'s secret"': "the title is",
        "cannot understand /secret/log": "cannot understand",
        "a tool's result": "a tool's result",
    }
    claims = tuple(Claim(Source.DISPLAY, State.IDLE, 1, note=note) for note in notes)
    written = export(Agent("a", "a", "codex", State.IDLE, 1, claims=claims), [], 2, 900)
    assert [claim["note"] for claim in written["claims"]] == list(notes.values())
