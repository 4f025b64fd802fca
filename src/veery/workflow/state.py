"""One worktree's workflow, as it is stored."""

from veery.model import loose
from veery.model.loose import Json


class State:
    """Hook events arrive late, so each part has the time at which it was last set.

    An owner is the session id of an agent. Subagents that were not logged are no part of this:
    the fleet knows them.
    """

    def __init__(self, stored: Json) -> None:
        """Whatever has the wrong shape counts as unset."""
        self.supervisor = loose.text(stored, "supervisor")
        self.step = loose.text(stored, "step")
        self.step_hooked_by = loose.text(stored, "step_hooked_by")  # empty if a script set it
        self.step_at = loose.number(stored, "step_at") or 0
        self.phase = loose.text(stored, "phase")
        self.phase_of = loose.text(stored, "phase_of")  # the step that it belongs to
        self.phase_at = loose.number(stored, "phase_at") or 0
        self.chain = {step: str(place) for step, place in loose.table(stored, "chain").items()}
        self.progress = loose.table(stored, "progress")  # current, total, task, at
        self.logged = loose.tables(stored, "logged")  # type, named, task, at, owner, stopped
        self.task_lists = loose.tables(stored, "task_lists")  # owner, at, items; newest last
        self.cleared_at = loose.number(stored, "cleared_at") or 0
        self.updated_at = loose.number(stored, "updated_at") or 0
        self.applied = loose.text(stored, "applied").split()  # the ids of the latest updates

    def stored(self) -> Json:
        return vars(self) | {"applied": " ".join(self.applied)}
