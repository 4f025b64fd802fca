import json
from pathlib import Path

import psutil

from tests.support.sandbox import until

STATES = ["idle: done", "waiting: permission", "waiting: question", "waiting: plan", "error: api"]


class Demo:
    """`veery demo` in a pane, and commands in its environment."""

    def __init__(self, box):
        box.pane("sleep", "600", size=(160, 60))
        self.box, self.pane = box, box.pane("veery", "demo")
        until(
            lambda: all(w in self.screen() for w in ["simulated", *STATES]), "it", 90, self.screen
        )
        demo = psutil.Process(int(box.tmux("display", "-p", "-t", self.pane, "#{pane_pid}")))
        self.env = demo.children()[0].environ()
        self.home = Path(self.env["HOME"])

    def screen(self):
        return self.box.screen(self.pane)

    def run(self, *command):
        return self.box.run("env", "-i", *map("=".join, self.env.items()), *command).stdout

    def json(self, *arguments):
        return json.loads(self.run(self.box.bin / "veery", *arguments, "--json"))

    def agents(self):
        return {agent["name"]: agent for agent in self.json("ls")["agents"]}

    def checks(self):
        return {name: (agent["git"] or {}).get("check") for name, agent in self.agents().items()}


def test_it_tells_its_story_and_leaves_nothing_behind_when_its_terminal_closes(box):
    demo = Demo(box)  # once for all, as it takes seconds to start
    costs_show(demo)
    work_is_checked_and_lands(demo)
    box.tmux("kill-pane", "-t", demo.pane)
    until(lambda: not demo.home.exists(), "its home go")
    assert not [
        p
        for p in psutil.process_iter(["environ"])
        if (p.info["environ"] or {}).get("HOME") == str(demo.home)
    ]
    assert sorted(path.name for path in box.home.iterdir()) == [".gitconfig"]


def costs_show(demo):
    until(lambda: (demo.agents()["rounding"]["usage"] or {}).get("cost_usd"), "a cost")
    assert 0 < demo.agents()["rounding"]["usage"]["context_percent"] < 80
    days = demo.json("usage", "--by", "day")
    assert len(days["rows"]) > 7 and all(row["cost_usd"] for row in days["rows"])
    assert [each["kind"] for each in demo.json("ls")["subscriptions"]] == ["five_hour", "seven_day"]


def work_is_checked_and_lands(demo):
    wanted = {"rounding": "passed", "coupons": "failed"}
    until(lambda: wanted.items() <= demo.checks().items(), "the checks", explain=demo.screen)
    assert demo.agents()["audit"]["reason"] == "queued"
    landed = demo.json("land", "rounding", "coupons", "--fix")["workers"]
    assert [(each["name"], each["fixes"]) for each in landed] == [("rounding", 0), ("coupons", 1)]
    main = demo.run("git", "-C", demo.home / "code/shop", "rev-parse", "main")
    assert main.strip() == landed[-1]["commit"]
    until(lambda: demo.agents()["audit"]["state"] == "running", "the worker that waited start")
