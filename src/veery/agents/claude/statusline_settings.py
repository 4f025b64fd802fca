"""The status line's entry in Claude Code's settings."""

from veery.agents.claude.installer import settings_files
from veery.agents.claude.statusline import KEY
from veery.agents.protocols.statusline import FindEntries, StatusLineEntry
from veery.config.settings import Settings
from veery.model import loose
from veery.store.json_draft import JsonDraft
from veery.store.plan import Plan

_REFRESH_S = 2
_MEMO = "statusline"


class _Entry:
    """The `statusLine` entry of one file. Its other keys, such as `padding`, stay as they are."""

    def __init__(self, file: JsonDraft) -> None:
        self._file = file
        self.path = file.draft.path

    def command(self) -> str:
        return loose.text(loose.table(self._file.get(), KEY), "command")

    def install(self, command: str, summary: str) -> None:
        file, before = self._file, self._file.draft.text
        memo = loose.table(file.draft.memo, _MEMO) if self.command() else {}
        if file.has(KEY) and file.get(KEY) is None:
            memo["was_null"] = True
            file.put((KEY,), {"type": "command"})
        for key, value in (("type", "command"), ("refreshInterval", _REFRESH_S)):
            if not file.has(KEY, key):
                file.put((KEY, key), value)
                memo[key] = value
        file.put((KEY, "command"), command)
        if file.draft.text != before:
            file.draft.memo[_MEMO] = memo
            file.draft.summary.append(summary)

    def restore(self, command: str, summary: str) -> None:
        file = self._file
        memo = loose.table(file.draft.memo, _MEMO)
        file.draft.memo.pop(_MEMO, None)
        file.draft.summary.append(summary)
        if command:
            file.put((KEY, "command"), command)
            for key in ("type", "refreshInterval"):
                if key in memo and file.get(KEY, key) == memo[key]:
                    file.remove((KEY, key))
        elif memo.get("was_null"):
            file.put((KEY,), None)
        else:
            file.remove((KEY,))


def _entries(plan: Plan, settings: Settings, project: str | None) -> list[StatusLineEntry]:
    return [_Entry(file) for file in settings_files(plan, settings, project)]


STATUSLINE_SETTINGS: FindEntries = _entries
