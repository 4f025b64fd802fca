"""Team members' worktrees, as rows to look at. They are no agents, so no key acts on them."""

from typing import NamedTuple

from rich.text import Text

from veery.dashboard.palette import Palette
from veery.model import sharing
from veery.model.checkout import Checkout
from veery.model.states import ICONS, State
from veery.model.text import one_line
from veery.model.times import ago
from veery.operations.team import all_teams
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
        return self.change.activity.aged(now).labels()

    def matches(self, words: list[str]) -> bool:
        said = (self.change.activity.skill, self.change.activity.broadcast)
        text = " ".join([self.name, self.place.project, self.change.branch or "", *said]).lower()
        return all(word in text for word in words)


def load(now: float) -> tuple[tuple[Colleague, ...], list[str]]:
    """The colleagues of every team, and what there is to say about the teams."""
    found: list[Colleague] = []
    notices: list[str] = []
    for place, _, team in all_teams(notices.append):
        troubles = filter(None, (team.error, *team.warnings))
        notices += [f"team of {place.project}: {trouble}" for trouble in troubles]
        for member in (each for each in team.members if not each.is_gone(now)):
            by_id = {change.id: change for change in member.changes}
            shown = [change for change in by_id.values() if _is_active(change)]
            for change in shown or member.changes[:1]:
                found.append(Colleague(place, member, change, team.synced_at))
    return tuple(found), notices


def _is_active(change: Change) -> bool:
    return bool(change.activity.updated_at or change.files or change.agent_status != State.STOPPED)


def _state_text(colleague: Colleague, now: float) -> tuple[State, str]:
    state = State(colleague.member.status(colleague.change, now))
    return state, {State.STOPPED: "no agent", State.WAITING: "waiting"}.get(state, state.value)


def line(colleague: Colleague, width: int, now: float, colours: Palette) -> Text:
    state, words = _state_text(colleague, now)
    age = ago(colleague.change.activity.updated_at or colleague.member.heard_at, now)
    about = " · ".join(filter(None, ("team", words, age)))
    activity = "  ".join(colleague.labels(now))
    name = f" {ICONS[state]} {colleague.name}  "
    text = Text.assemble(name, (about, colours.muted), "  ", (activity, colours.accent))
    text.truncate(width, overflow="ellipsis")
    return text


def details(colleague: Colleague, now: float) -> list[str]:
    change, activity = colleague.change, colleague.change.activity
    facts = {
        colleague.name: _state_text(colleague, now)[1],
        "says": activity.broadcast,
        "skill": activity.skill_text,
        "branch": change.branch,
        "files": sharing.files_text(change.files or activity.modified_files),
        "active": ago(activity.updated_at, now),
        "heard from": ago(colleague.member.heard_at, now),
        "synced": ago(colleague.synced_at, now),
    }
    return [one_line(f"{key}: {value}", 600) for key, value in facts.items() if value]
