"""Team members' worktrees, as rows to look at. They are no agents, so no key acts on them."""

from typing import NamedTuple

from rich.text import Text

from veery.dashboard.palette import Palette
from veery.model import sharing
from veery.model.checkout import Checkout
from veery.model.states import ICONS, State
from veery.model.text import one_line
from veery.model.times import ago
from veery.sharing import store
from veery.sharing.team import members, membership
from veery.sharing.team.members import Change, Member


class Colleague(NamedTuple):
    place: Checkout  # the repository on this machine
    member: Member
    change: Change
    synced_at: float | None

    @property
    def name(self) -> str:
        return f"{self.member.name}/{self.change.id}"

    def labels(self, now: float) -> list[str]:
        return sharing.labels({"activity": self.change.activity.shown(now)})

    def matches(self, words: list[str]) -> bool:
        told = self.change.activity
        parts = (self.name, self.place.project, self.change.branch, told.skill, told.broadcast)
        return all(word in " ".join(filter(None, parts)).lower() for word in words)


def load(now: float) -> tuple[tuple[Colleague, ...], list[str]]:
    """Those of every team, and what there is to say about the teams."""
    found: list[Colleague] = []
    notices: list[str] = []
    for place, _ in membership.everywhere(notices.append):
        team = members.cached(store.repository(place), notices.append)
        troubles = filter(None, (team.error, *team.warnings))
        notices += [f"team of {place.project}: {trouble}" for trouble in troubles]
        for member in (each for each in team.members if not each.is_gone(now)):
            by_id = {change.id: change for change in member.changes}
            shown = [change for change in by_id.values() if _tells_something(change)]
            for change in shown or member.changes[:1]:
                found.append(Colleague(place, member, change, team.synced_at))
    return tuple(found), notices


def _tells_something(change: Change) -> bool:
    return bool(change.activity.updated_at or change.files or change.agent_status != State.STOPPED)


def _state_words(colleague: Colleague, now: float) -> tuple[State, str]:
    state = State(colleague.member.status(colleague.change, now))
    return state, {State.STOPPED: "no agent", State.WAITING: "waiting"}.get(state, state.value)


def line(colleague: Colleague, width: int, now: float, colours: Palette) -> Text:
    state, words = _state_words(colleague, now)
    age = ago(colleague.change.activity.updated_at or colleague.member.heard_at, now)
    about = " · ".join(filter(None, ("team", words, age)))
    told = "  ".join(colleague.labels(now))
    text = Text.assemble(
        f" {ICONS[state]} {colleague.name}  ", (about, colours.muted), "  ", (told, colours.accent)
    )
    text.truncate(width, overflow="ellipsis")
    return text


def particulars(colleague: Colleague, now: float) -> list[str]:
    change, told = colleague.change, colleague.change.activity
    facts = {
        colleague.name: _state_words(colleague, now)[1],
        "says": told.broadcast,
        "skill": sharing.skill_words(told.published()),
        "branch": change.branch,
        "files": sharing.file_words(list(change.files or told.modified_files)),
        "active": ago(told.updated_at, now),
        "heard from": ago(colleague.member.heard_at, now),
        "synced": ago(colleague.synced_at, now),
    }
    return [one_line(f"{key}: {value}", 600) for key, value in facts.items() if value]
