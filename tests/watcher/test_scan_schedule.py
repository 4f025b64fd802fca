"""A look at a few agents of a large fleet comes to the same as a whole look."""

import random
import signal
import time
from unittest import mock

import psutil
import pytest

from tests.support.installed import stop_watcher
from tests.support.standin import StandIn, billed, reply
from tests.support.workers import Crew
from veery.model.wire import fleet_json
from veery.overview.fleet import current_fleet
from veery.watcher import scan_schedule
from veery.watcher.triggers import Wakeup


class Follower:
    def __init__(self, whole, **options):
        self.schedule, self._whole = scan_schedule.ScanSchedule(1e-9, **options), whole
        self.schedule.scan(Wakeup())

    def after(self, *files, pids=()):
        """The fleet, and whether that took a whole look."""
        wakeup = Wakeup()
        wakeup.files, wakeup.pids = set(map(str, files)), set(pids)
        self._whole.reset_mock()
        return self.schedule.scan(wakeup)[0], self._whole.called


@pytest.fixture
def follow(box, monkeypatch):
    stop_watcher(box)
    box.repository()
    monkeypatch.setattr(scan_schedule, "LARGE_FLEET", 1)
    monkeypatch.setattr(scan_schedule, "POLL_S", 600)
    monkeypatch.setattr(scan_schedule, "_MAX_PAUSE_S", 600)
    whole = mock.Mock(wraps=scan_schedule.scan_without_counting)
    monkeypatch.setattr(scan_schedule, "scan_without_counting", whole)
    return lambda **options: Follower(whole, **options)


def told(fleet):
    """Without what can differ by the moment between two looks."""
    shown = fleet_json(fleet)
    timeless = ("since", "last_activity_at", "updated_at", "usage")
    rows = (*shown["agents"], *shown["groups"])
    return [{key: value for key, value in row.items() if key not in timeless} for row in rows]


def test_a_follower_takes_up_each_count(box, follow):
    agent, follower = StandIn(box).done(), follow()
    for tokens in (100, 200):
        agent.write(billed(reply(), input=100))
        (counted,) = current_fleet().agents
        fleet, was_whole = follower.after(box.state / "usage.v1.json")
        assert (fleet.agents[0].usage, was_whole) == (counted.usage, False)
        assert counted.usage.input_tokens == tokens


def delegate(agent):
    agent.working().hook("SubagentStart", agent_id=f"of-{agent.name}", agent_type="Explore")


def test_random_changes(box, follow):
    agents = [StandIn(box, f"a{n}", session="work" * (n % 2)).working() for n in range(4)]
    follower, dice = follow(), random.Random(0)
    steps = [StandIn.working, StandIn.asking, StandIn.done, StandIn.failed, delegate]
    for _ in range(30):
        agent = dice.choice(agents)
        dice.choice(steps)(agent)
        spooled = (box.state / "spool").glob("*")
        fleet, whole = follower.after(agent.presence_file, *spooled)
        assert (told(fleet), whole) == (told(current_fleet()), False)
    agents[0].kill()
    fleet, whole = follower.after(pids=[agents[0].pid])
    assert (told(fleet), whole) == (told(current_fleet()), False)


def test_a_worker_keeps_its_name_and_id(box, call, follow):
    entry = Crew(box, call).spawn("tax", "--tmux")
    inside = StandIn(box, pane=entry["tmux"]["pane"])
    inside.pid = entry["pid"]
    inside.working()
    follower = follow()
    fleet, whole = follower.after(inside.asking().presence_file)
    assert (told(fleet), whole, fleet.agents[0].name) == (told(current_fleet()), False, "tax")


def test_events_that_another_command_has_folded_count(box, follow):
    agent = StandIn(box).working()
    follower = follow()
    delegate(agent)
    spooled = list((box.state / "spool").iterdir())
    current_fleet()
    fleet, whole = follower.after(*spooled)
    assert (len(fleet.agents[0].subagents), whole) == (1, False)


def test_whatever_else_takes_a_whole_look(box, follow):
    StandIn(box).working()
    follower = follow()
    assert not follower.after()[1]
    assert follower.after(StandIn(box, "new").working().presence_file)[1]
    StandIn(box, "hooked").hook("UserPromptSubmit")
    fleet, whole = follower.after(*(box.state / "spool").iterdir())
    assert (len(fleet.agents), whole) == (3, True)
    assert follower.after(box.state / "seen.json")[1]


def test_a_thrifty_follower_spares_a_smaller_fleet_only_at_rest(box, follow, monkeypatch):
    monkeypatch.setattr(scan_schedule, "LARGE_FLEET", 3)
    monkeypatch.setattr(scan_schedule, "_LARGE_FLEET_AT_REST", 2)
    agent = StandIn(box, "a").done()
    assert follow(thrifty=True).after()[1]
    StandIn(box, "b").done()
    assert follow().after()[1]
    monkeypatch.setattr(scan_schedule, "POLL_S", 30)
    follower = follow(thrifty=True)
    assert not follower.after()[1]
    fleet, _ = follower.after(agent.working().presence_file, *(box.state / "spool").glob("*"))
    assert told(fleet) == told(current_fleet())
    assert follower.schedule.due <= time.monotonic() + 30
    assert follower.after()[1]


def test_a_poll_sees_ctrl_z_and_a_new_pane(box, follow, monkeypatch):
    agent = StandIn(box).working()
    follower = follow()
    monkeypatch.setattr(scan_schedule, "POLL_S", 0)
    agent.signal(signal.SIGSTOP, psutil.STATUS_STOPPED)
    fleet, whole = follower.after()
    assert (fleet.agents[0].reason, whole) == ("suspended", False)
    box.pane("sleep", "600")
    assert follower.after()[1]
