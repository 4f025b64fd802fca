"""Shows one agent closely: its conversation's end, its dialog and its pane."""

from contextlib import suppress
from typing import NamedTuple

from veery.agents.protocols.dialogs import dialogs_for
from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.answers import Question, listing, numbered
from veery.model.errors import VeeryError
from veery.model.evidence import PendingCall
from veery.model.states import Reason, State
from veery.model.text import plain
from veery.operations.answer import settled
from veery.operations.answer_by_hook import held_dialog
from veery.operations.dialog_keys import in_front, shown_page
from veery.operations.logs import logs
from veery.operations.turns import latest_reply
from veery.remote.ssh import call
from veery.system import tmux


class Dialog(NamedTuple):
    id: str | None
    reason: str | None
    text: str  # the command, question or plan
    whole: bool  # false if `text` is only the agent's shortened detail
    options: tuple[str, ...]  # as `answer` counts them
    questions: tuple[Question, ...] = ()  # all of a form; `options` are of the page that shows
    takes_allow: bool = True

    @property
    def is_form(self) -> bool:
        """Whether one number would not answer all of it."""
        return len(self.questions) > 1 or any(each.multiple for each in self.questions)

    def numbered(self) -> str:
        """The text, with the numbered options below it."""
        if self.is_form:
            return listing(self.questions)
        return "\n".join(filter(None, [self.text, numbered(self.options)]))


class Peek(NamedTuple):
    prompt: str
    reply: str
    dialog: Dialog | None


class Screen(NamedTuple):
    screen: str | None  # with its colour codes


def peek(agent: Agent) -> Peek:
    if agent.host:
        return call(agent, Peek, "peek")
    agent = settled(agent) if agent.state is State.WAITING else agent
    if agent.state is State.WAITING and (dialogs := dialogs_for(agent.program)):
        agent = in_front(agent, dialogs)
    dialog = _dialog(agent) if agent.state is State.WAITING else None
    latest = latest_reply(agent)
    return Peek(plain(latest.prompt), plain(latest.reply), dialog)


def _dialog(agent: Agent) -> Dialog:
    reader = readers(Settings.load()).get(agent.program)
    call = reader.pending_call(agent) if reader else PendingCall()
    options, dialogs = call.options, dialogs_for(agent.program)
    questions: tuple[Question, ...] = ()
    if dialogs and agent.reason is Reason.QUESTION:
        held = held_dialog(agent)
        questions = held.questions if held else dialogs.questions(agent)
    allows = agent.reason in (Reason.PERMISSION, Reason.PLAN)
    with suppress(VeeryError):
        if dialogs and (page := shown_page(agent, dialogs)).options:
            options = options if page.first > 1 and options else page.options  # it has scrolled
            allows = dialogs.allowing(page, agent.reason) is not None
    text, whole = plain(call.text or agent.detail), bool(call.text)
    safe = tuple(
        Question(plain(each.text), tuple(map(plain, each.options)), each.multiple)
        for each in questions
    )
    return Dialog(
        agent.dialog_id, agent.reason, text, whole, tuple(map(plain, options)), safe, allows
    )


def peek_screen(agent: Agent) -> Screen:
    """The agent's pane. For a worker without one, the end of its log."""
    if agent.host:
        return call(agent, Screen, "peek", "--screen")
    if agent.tmux and agent.tmux.pane and agent.is_listed:
        capture = ["capture-pane", "-pe", "-t", tmux.checked(agent.tmux.pane)]
        with suppress(tmux.TmuxError):
            return Screen(tmux.Tmux(agent.tmux.socket).run(capture).rstrip())
    return Screen("\n".join(next(logs(agent), [])[-200:]) if agent.worker else None)
