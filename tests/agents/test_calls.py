import pytest

from veery.agents.common import calls, payloads

PATCH = "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments", "edit", "others"),
    [
        ("Bash", {"command": "ls"}, "", ""),
        ("Bash", {"command": "ls", "noSandbox": True}, "", "noSandbox: true"),
        ("Write", {"file_path": "a", "content": "x\n\ny\n"}, "+x\n+\n+y", ""),
        (
            "Edit",
            {"file_path": "a", "old_string": "w\nx", "new_string": "w\ny", "replace_all": True},
            " w\n-x\n+y",
            "replace_all: true",
        ),
        ("edit", {"filePath": "a", "oldString": "x", "newString": "-- y"}, "-x\n+-- y", ""),
        ("apply_patch", {"input": PATCH}, PATCH, ""),
        ("mcp__db__run", {"query": "a", "on": ["b"]}, "", 'on: [\n  "b"\n]'),
    ],
)
def test_no_argument_of_a_call_is_left_out(tool, arguments, edit, others):
    call = calls.pending(tool, arguments, payloads.describe(tool, arguments))
    assert (call.edit, call.arguments) == (edit, others)
