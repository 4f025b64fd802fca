import json

from tests.release.promises import Offer, compact
from tests.release.scenery import put

WRITTEN = """
stale_after_minutes = 2.5
project_dirs = ["~/code"]
hosts = ["build"]
notify = { channels = ["desktop", "tmux", "bell"], on = ["blocked", "failed", "done"] }
spawn = { agent = "tinker", command = ["tinker", "--plain"], session = "current" }

[agents.tinker]
process = "tinker"
start = "tinker --plain"
resume = "tinker --continue"
screen = { waiting_for_input = "y/n", running = "^Thinking", error = "^Oops", idle = "^>" }
title = { running = "busy" }
"""


def settings(call, **how):
    shown = json.loads(call("config", "--json", **how).stdout)
    assert shown["warnings"] == []
    return {setting["key"]: setting for setting in shown["settings"]}


def test_each_key_keeps_its_default_its_variable_and_its_place_in_a_project(call):
    offer = Offer()
    for key, setting in settings(call).items():
        default = setting["default"]
        if isinstance(default, list) and default:
            offer.add(key, *(f"has={compact(item)}" for item in default))
        else:
            offer.add(key, f"default={compact(default)}")
        offer.add(key, f"${setting['variable']}", *["project"] * setting["per_project"])
    offer.keeps("config")


def test_values_are_read_from_each_place(box, call):
    box.configure(WRITTEN)
    put(box.repository() / ".veery.toml", 'statusline.style = "ascii"\n')
    found = settings(call, env={"VEERY_WORKFLOW_CHAIN": "plan,build", "VEERY_DEBUG": "1"})
    keys = "stale_after_minutes", "spawn.agent", "statusline.style", "workflow.chain", "debug"
    assert [found[key]["value"] for key in keys] == [
        2.5,
        "tinker",
        "ascii",
        ["plan", "build"],
        True,
    ]
    assert json.loads(call("ls", "--json").stdout)["warnings"] == []
