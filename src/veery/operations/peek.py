"""Shows one agent closely: its conversation's end, its dialog and its pane."""

from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from veery.agents.protocols.dialogs import dialogs_for
from veery.agents.protocols.driver import driver_for
from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.answers import Question, listing, numbered
from veery.model.errors import VeeryError
from veery.model.evidence import PendingCall
from veery.model.states import Reason, State
from veery.model.text import plain, unhidden
from veery.model.turn import Message
from veery.operations.answer import settled
from veery.operations.answer_by_hook import held_dialog
from veery.operations.dialog_keys import in_front, shown_page
from veery.operations.logs import logs
from veery.operations.turns import latest_reply
from veery.remote.ssh import call
from veery.system import tmux

_RESULT_LENGTH = 2000  # characters


class Dialog(NamedTuple):
    id: str | None
    reason: str | None
    text: str  # the command, question or plan
    whole: bool  # false if `text` is only the agent's shortened detail
    options: tuple[str, ...]  # as `answer` counts them
    questions: tuple[Question, ...] = ()  # all of a form; `options` are of the page that shows
    takes_allow: bool = True
    edit: str = ""  # this and the next are as in a `PendingCall`
    arguments: str = ""

    @property
    def is_form(self) -> bool:
        """Whether one number would not answer all of it."""
        return len(self.questions) > 1 or any(each.multiple for each in self.questions)

    @property
    def call(self) -> str:
        return "\n".join(filter(None, [self.text, self.arguments, self.edit]))

    def numbered(self) -> str:
        """The text, with the numbered options below it."""
        if self.is_form:
            return listing(self.questions)
        return "\n".join(filter(None, [self.call, numbered(self.options)]))


class Peek(NamedTuple):
    prompt: str
    reply: str
    dialog: Dialog | None


class Screen(NamedTuple):
    screen: str | None  # with its colour codes


class Conversation(NamedTuple):
    messages: tuple[Message, ...]  # oldest first
    has_earlier: bool = False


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
    show = unhidden if agent.reason is Reason.PERMISSION else plain
    return Dialog(
        agent.dialog_id,
        agent.reason,
        show(call.text or agent.detail),
        whole=bool(call.text),
        options=tuple(map(plain, options)),
        questions=tuple(map(_plain_question, questions)),
        takes_allow=allows,
        edit=unhidden(call.edit),
        arguments=unhidden(call.arguments),
    )


def _plain_question(asked: Question) -> Question:
    options, about = tuple(map(plain, asked.options)), tuple(map(plain, asked.descriptions))
    return Question(plain(asked.text), options, asked.multiple, descriptions=about)


def peek_screen(agent: Agent) -> Screen:
    """The agent's pane. For a worker without one, the end of its log."""
    if agent.host:
        return call(agent, Screen, "peek", "--screen")
    if agent.tmux and agent.tmux.pane and agent.is_listed:
        capture = ["capture-pane", "-pe", "-t", tmux.checked(agent.tmux.pane)]
        with suppress(tmux.TmuxError):
            return Screen(tmux.Tmux(agent.tmux.socket).run(capture).rstrip())
    return Screen("\n".join(next(logs(agent), [])[-200:]) if agent.worker else None)


def peek_conversation(agent: Agent, limit: int) -> Conversation:
    """The latest messages. A tool's result is shortened."""
    if agent.host:
        return call(agent, Conversation, "peek", f"--messages={limit}")
    driver, found = driver_for(agent.program), list[Message]()
    with suppress(OSError):
        if driver and agent.transcript:
            found += islice(driver.messages(agent.transcript), limit + 1)
    return Conversation(tuple(map(_plain_message, reversed(found[:limit]))), len(found) > limit)


def _plain_message(message: Message) -> Message:
    is_cut = message.role == "result" and len(message.text) > _RESULT_LENGTH
    text = f"{message.text[:_RESULT_LENGTH]}…" if is_cut else message.text
    return message._replace(text=plain(text))
