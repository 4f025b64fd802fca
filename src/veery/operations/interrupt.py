"""Cuts an agent's turn off."""

import os
import signal
import time

from veery.agents.protocols.driver import Driver, driver_for
from veery.model.agent import Agent
from veery.model.errors import Refused, TimedOut, VeeryError
from veery.model.states import Reason, State
from veery.model.worker import WorkerMode
from veery.operations.targets import refresh_agent
from veery.remote.ssh import call
from veery.store.keyboard_locks import typing_into
from veery.system.polling import poll
from veery.system.processes import Processes
from veery.workers.keyboard import Keyboard

_TIMEOUT_S = 20.0
_SAME_TURN_S = 0.2
_KEY_GAP_S = 0.3


def interrupt(agent: Agent) -> bool:
    """Cut the turn off, and return whether there was one. A plain program gets its Ctrl-C."""
    if agent.host:
        return call(agent, bool, "interrupt", field="interrupted")
    with typing_into(agent.id):
        agent = refresh_agent(agent)
        if agent.has_ended:
            raise VeeryError(f"{agent.name} has stopped", code="stopped")
        driver = driver_for(agent.program)
        if agent.worker and agent.worker.mode is WorkerMode.BACKGROUND:
            if agent.process and Processes().find(agent.process):
                os.killpg(os.getpgid(agent.process.pid), signal.SIGINT)
            return True
        if driver is None or (agent.worker and agent.headless):
            Keyboard(agent._replace(headless=False)).press(["C-c"])
            return True
        keyboard = Keyboard(agent)
        if agent.reason is Reason.STARTUP:
            raise Refused(f"{agent.name} is at a start-up dialog, and has no turn to cut off")
        if not agent.is_busy:
            return False
        next_press = 0.0
        for waited in poll(_TIMEOUT_S, first_s=0.05):
            now = refresh_agent(agent)
            if not now.is_busy:
                return True
            if now.state is State.RUNNING and now.since > agent.since + _SAME_TURN_S:
                return True  # a queued prompt has begun the next turn
            if waited >= next_press and (not next_press or _takes_more(now, driver, keyboard)):
                _cut_off(driver, keyboard)
                next_press = waited + 1.5
    raise TimedOut(f"{agent.name} still works after the interruption", "Look at its pane.")


def _takes_more(agent: Agent, driver: Driver, keyboard: Keyboard) -> bool:
    """A new dialog ignores keys. Elsewhere a key too many would do something else."""
    return agent.state is State.WAITING or driver.asks_to_confirm(keyboard.screen())


def _cut_off(driver: Driver, keyboard: Keyboard) -> None:
    for number, key in enumerate(driver.interrupting(keyboard.screen())):
        time.sleep(_KEY_GAP_S if number else 0)
        keyboard.press([key])
